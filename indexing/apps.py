from django.apps import AppConfig


class IndexingConfig(AppConfig):
    name = "indexing"

    def ready(self) -> None:
        from indexing.cases.accounts import connect_signals

        connect_signals()
