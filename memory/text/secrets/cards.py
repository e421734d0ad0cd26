"""Payment card numbers, in any script's digits. A brand's prefix and the check digit must fit."""

import re

from memory.text.secrets.rule import Rule

_NUMBER = re.compile(
    r"(?<![\dA-Za-z_./+#-])(?<!\d )(?:\d{14,16}"
    r"|\d{4}(?P<gap>[ \u00a0\u3000－-])(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5}))"
    r"(?![\dA-Za-z_]|[.-]\d)"
)
# Visa, Mastercard, Mir, Discover, UnionPay and JCB; then American Express and Diners Club.
_BRANDS = re.compile(
    r"(?:4\d|5[1-5]|2[2-7]|6[25]|60(?=11)|35)\d{14}|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}"
)


def _is_card(number: str) -> bool:
    digits = [int(character) for character in number if character.isdecimal()]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    has_check_digit = (sum(digits[::-2]) + sum(doubled)) % 10 == 0
    return has_check_digit and bool(_BRANDS.fullmatch("".join(map(str, digits))))


CARD_RULES = [Rule("card_number", _NUMBER, accepts=_is_card)]
