import json
import shutil

from tests import footage
from tests.processes import Site


def test_a_set_is_measured_apart_from_the_sites_own_footage(tmp_path, badge_video):
    folder = tmp_path / "set"
    (folder / "corpus").mkdir(parents=True)
    shutil.copy(badge_video, folder / "corpus")
    footage.write_query(folder / "badge.png")
    sightings = [
        {
            "pattern": "badge",
            "source": badge_video.name,
            "boxes": {n: footage.badge_box(n) for n in range(a * footage.RATE, b * footage.RATE)},
        }
        for a, b in footage.APPEARANCES
    ]
    query = {"pattern": "badge", "image": "badge.png", "box": [40, 30, 48, 48]}
    refused = {**query, "box": [0, 0, 1, 1]}
    truth = {"queries": [query, refused], "sightings": sightings}
    (folder / "truth.json").write_text(json.dumps(truth))

    site = Site(tmp_path / "data")
    figures = json.loads(site.manage("benchmark", folder, "--json").stdout)
    assert (figures["mAP"], figures["recall"], figures["refused"]) == (0.5, 0.5, 1)
    assert min(figures["index_seconds"], figures["index_bytes"], figures["query_seconds"]) > 0
    assert not list((site.data_dir / "originals").iterdir())
    assert "Cannot read" in site.manage("benchmark", tmp_path, status=1).stderr
