from django.apps import AppConfig

from accounts.base import sql


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        sql.register_adapters()  # Before the first connection copies psycopg's adapters.
