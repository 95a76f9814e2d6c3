from indexing.footage.library import start_indexing
from indexing.jobs.foreground import run_in_process
from indexing.models import IndexJob
from search.models import SearchJob
from tests.footage import QUERY_BOX


def test_it_does_every_kind_that_it_is_given_and_the_jobs_that_they_make(
    hall, admin_client, badge_query
):
    with badge_query.open("rb") as image:
        assert admin_client.post("/api/v1/searches/", {"image": image, "box": QUERY_BOX}).json()
    start_indexing(hall)
    run_in_process([IndexJob.objects.none(), SearchJob.objects.all()])
    assert SearchJob.objects.get().status == "done"
    assert IndexJob.objects.unfinished().count() == 1

    # There is no job of the first kind until one of the second has ended.
    training = IndexJob.objects.filter(step="train")
    run_in_process([training, SearchJob.objects.all(), IndexJob.objects.exclude(step="train")])
    assert set(IndexJob.objects.values_list("status", flat=True)) == {"done"}
