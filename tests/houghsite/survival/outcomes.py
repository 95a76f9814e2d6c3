"""What a run leaves behind, in forms that can be compared with another run's."""

from indexing.storage import sha256_of
from tests.processes import sql

QUICK = {"HOUGHSITE_LEASE_SECONDS": "4", "HOUGHSITE_SILENCE_SECONDS": "5"}
# Modules that are on the stack when an original is opened for each purpose.
ANY_DECODING, SAMPLING, PICTURES = "media/containers.py", "media/video.py", "media/pictures.py"


def index_of(data_dir):
    """Every file of the index, so a stray one counts too."""
    files = (path for path in (data_dir / "index").rglob("*") if path.is_file())
    return sorted((path.name, sha256_of(path)) for path in files)


def answers(result):
    names = ("source", "frame", "time", "box", "start", "end", "score", "strength")
    return sorted([hit[name] for name in names] for hit in result["hits"])


def jobs_of(site, name):
    return sql(
        site,
        "SELECT job.status, attempts FROM indexing_indexjob job "
        "JOIN indexing_forest forest ON forest.id = forest_id "
        f"JOIN indexing_video video ON video.id = video_id WHERE name = '{name}' ORDER BY job.id",
    )
