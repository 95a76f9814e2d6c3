from typing import Any

from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "search"

    def ready(self) -> None:
        from indexing.cases.services import membership_ended
        from indexing.footage.deletion import video_going

        membership_ended.connect(_end_links)
        video_going.connect(_pass_zones_on)


def _end_links(**signal: object) -> None:
    from search.exhibits.links import end_links_of  # few commands need the imaging that it loads

    end_links_of(**signal)  # type: ignore[arg-type]


def _pass_zones_on(**signal: Any) -> None:
    from search.zones.services import pass_zones_on

    pass_zones_on(signal["user"], signal["video"])
