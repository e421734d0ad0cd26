"""Every secret here is made up, and the card numbers are the brands' published test numbers."""

import pytest

from memory.text.paths import paths_in
from memory.text.secrets import redact

PASSWORD = "Tr0ub" + "4dor&3"
KEY = "q7Zp2Lx9" + "Vb4Nc8Rt1Kw6"


@pytest.mark.parametrize(
    "frame",
    [
        "Passwort: {}",
        "Das Datenbankpasswort lautet {}.",
        "Das Passwort für die Datenbank ist {}, bitte ändern",
        "Le mot de passe : {}",
        "La contraseña del servidor es {}",
        "Пароль от базы — {}",
        "пароль {} для стенда",
        "数据库密码是{}，请勿外传",
        "数据库密码是 {}",
        "パスワードは「{}」です",
        "비밀번호는 {}입니다",
        "| DB password | `{}` | rotate monthly |",
        "| Host | Password |\n|---|---|\n| db1 | {} |",
        "Benutzer | Passwort\n--- | ---\nadmin | {}",
        '$p = ConvertTo-SecureString "{}" -AsPlainText -Force',
        "ConvertTo-SecureString -AsPlainText -Force -String '{}'",
        "'{}' | ConvertTo-SecureString -AsPlainText",
    ],
)
def test_only_the_password_goes(frame):
    assert redact(frame.format(PASSWORD)).text == frame.format("[REDACTED:password]")


@pytest.mark.parametrize(
    "frame", ["Der API-Schlüssel ist {}", "токен: {}", "密钥：{}。", "| API key | {} |"]
)
def test_only_the_key_goes(frame):
    assert redact(frame.format(KEY)).text == frame.format("[REDACTED:secret]")


@pytest.mark.parametrize(
    "number",
    [
        "4111 1111 1111 1111",
        "5555-5555-5555-4444",
        "378282246310005",
        "４２４２４２４２４２４２４２４２",
    ],
)
@pytest.mark.parametrize("frame", ["Karte {}, gültig bis 12/29", "卡号{}。", "card {} 12/29"])
def test_a_card_number_goes(frame, number):
    assert redact(frame.format(number)).text == frame.format("[REDACTED:card_number]")


@pytest.mark.parametrize(
    "text",
    [
        "'password' => 'required|confirmed|min:8'",
        r"'password' => 'required\|confirmed\|min:8'",
        "'password' => 'min:8'",
        "Das Passwort ist 12-stellig und wird gehasht.",
        "Passwort: erforderlich",
        "Пароль — обязательное поле",
        "密码是必填项",
        "密码是bcrypt加密的",
        "| Field | Type |\n|---|---|\n| password | string |\n| token | The API token |",
        "| Password | Note |\n|---|---|\n| `$DB_PASSWORD` | v2x9abc1 |",
        "ConvertTo-SecureString $plainText -AsPlainText -Force",
        "Order 4111111111111112 was placed at 1735689600000, for 0.4111111111111111 BTC",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text).text == text


@pytest.mark.parametrize(
    "path",
    [
        "app/[locale]/layout.tsx",
        "app/(shop)/[[...slug]]/page.tsx",
        "pages/posts/[id].vue",
        "routes/posts.$id.tsx",
    ],
)
def test_a_route_s_file_is_one_path(path):
    assert paths_in(f"Wrap it (see {path}) or [this]({path}).") == [path]
