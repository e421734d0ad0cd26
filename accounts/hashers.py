from django.contrib.auth.hashers import PBKDF2PasswordHasher


class RandomSecretHasher(PBKDF2PasswordHasher):
    """Client secrets are long and random, so a slow hash would only let strangers burn CPU."""

    algorithm = "random_secret"
    iterations = 1
