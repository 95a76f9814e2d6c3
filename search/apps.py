from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "search"

    def ready(self) -> None:
        from indexing.cases.services import membership_ended

        membership_ended.connect(_end_links)


def _end_links(**signal: object) -> None:
    from search.exhibits.links import end_links_of  # few commands need the imaging that it loads

    end_links_of(**signal)  # type: ignore[arg-type]
