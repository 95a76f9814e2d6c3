from typing import Any

from django.apps import AppConfig

from indexing.signals import times_changed


class SearchConfig(AppConfig):
    name = "search"

    def ready(self) -> None:
        times_changed.connect(_adopt_times)


def _adopt_times(video: Any, survey: Any, **_signal: object) -> None:
    from search.corrections import adopt_times  # too heavy for every start

    adopt_times(video, survey)
