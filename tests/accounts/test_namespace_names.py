import pytest

from accounts.namespace_names import normalise


@pytest.mark.parametrize(
    "remote",
    [
        "git@github.com:Acme/Shop.git",
        "github.com:acme/shop",
        "ssh://git@github.com:22/acme/shop.git",
        "https://github.com/acme/shop",
        "https://ci:hunter2@github.com/acme/shop.git/",
        "github.com/acme/shop",
        "github.com/acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop.git",
    ],
)
def test_every_form_of_a_git_remote_is_one_name(remote):
    assert normalise(remote) == "github.com/acme/shop"


@pytest.mark.parametrize("name", ["project:acme", "@me", "支付", "a/b"])
def test_other_names_stay_as_they_are(name):
    assert normalise(name) == name


@pytest.mark.parametrize("name", ["*", "@someone"])
def test_reserved_names_are_refused(name):
    with pytest.raises(ValueError, match="name cannot"):
        normalise(name)


def test_azures_two_forms_are_one_name():
    https = normalise("https://acme@dev.azure.com/acme/retail/_git/shop")
    assert normalise("git@ssh.dev.azure.com:v3/acme/retail/shop") == https
