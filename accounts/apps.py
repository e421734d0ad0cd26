from django.apps import AppConfig

from accounts import sql


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        sql.register_adapters()  # Before the first connection copies psycopg's adapters.
