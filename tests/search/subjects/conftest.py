import pytest

from indexing.footage.library import Details, add_footage
from indexing.pipeline.foreground import index_videos
from indexing.times.parsing import parse_time
from search.models import SearchJob, Watch
from search.subjects.watching import Watcher
from tests import footage

SUBJECTS = "/api/v1/subjects/"


class Inquiry:
    """A member of the hall's case, and the workers and the supervisor of their site."""

    def __init__(self, client, hall, path):
        self.client, self.hall, self.path, self.watcher = client, hall, path, Watcher()

    def call(self, method, subject, part="", status=200, /, **fields):
        address = f"{SUBJECTS}{subject['id']}/{part}" if subject else SUBJECTS
        answer = getattr(self.client, method)(address, fields)
        assert answer.status_code == status, answer.content
        return answer.json()

    def get(self, subject, part="", **fields):
        answer = self.call("get", subject, part, **fields)
        return answer.get("results", answer)

    def post(self, subject, part="", status=201, /, **fields):
        answer = self.call("post", subject, part, status, **fields)
        self.search()
        return answer

    def place(self, frame=25, video=None):
        box = ",".join(map(str, footage.badge_box(frame)))
        return {"video": (video or self.hall).pk, "frame": frame, "box": box}

    def make(self, name="Grey", **query):
        return self.post(None, name=name, **(query or self.place()))

    def add(self, camera, recorded=None, path=None, index=True):
        """The badge video again, unless there is another."""
        case = self.hall.case
        details = Details(
            case=case, camera=camera, recorded=recorded and parse_time(recorded, case.zone)
        )
        with (path or self.path).open("rb") as file:
            video, _ = add_footage(f"{camera}.mp4", [(f"{camera}.mp4", file)], details)
        if index:
            index_videos([video.pk])
        video.refresh_from_db()
        return video

    def search(self):
        for job in SearchJob.due():
            job.run()

    def watch(self):
        """Gives the sources that each new watch searched."""
        self.watcher.look()
        watches = list(Watch.due())
        for job in watches:
            job.run()
        return [job.in_videos for job in watches]

    def find_more(self, subject, **fields):
        searches = self.post(subject, "searches/", **fields)
        return self.get(subject, "offers/", search=[each["id"] for each in searches])

    def judge(self, hit, verdict, client=None, **said):
        address = hit["crop"].split("crop/")[0]
        answer = (client or self.client).patch(address, {"verdict": verdict, **said})
        assert answer.status_code == 200, answer.content
        return answer.json()

    def states(self, subject):
        return {each["camera"]: each["state"] for each in self.get(subject, "sources/")}


@pytest.fixture
def inquiry(hall, sign_in, badge_video):
    return Inquiry(sign_in("first", is_superuser=True), hall, badge_video)
