from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_save


class IndexingConfig(AppConfig):
    name = "indexing"

    def ready(self) -> None:
        from indexing.cases.services import admit_new_superuser

        post_save.connect(admit_new_superuser, settings.AUTH_USER_MODEL)
