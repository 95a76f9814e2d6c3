import av
import pytest

from tests import footage
from tests.houghsite.survival.outcomes import SAMPLING
from tests.processes import add, search, sql, wait_until

SLICE_SECONDS, SLICES = 300, 3


def write_long_video(path, clip):
    """The clip, and then its first frame again every second."""
    with av.open(str(clip)) as source, av.open(str(path), "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        packets = [(bytes(each), each.is_keyframe) for each in source.demux() if each.size]
        moments = [(n / footage.RATE, packet) for n, packet in enumerate(packets)]
        moments += [(n, packets[0]) for n in range(footage.SECONDS, SLICES * SLICE_SECONDS)]
        tick = source.streams.video[0].time_base
        for seconds, (content, is_key) in moments:
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = stream, tick, is_key
            packet.pts = packet.dts = round(seconds / tick)
            output.mux(packet)
    return path


def test_a_long_video_is_shared_among_workers_and_searched_meanwhile(
    start_server, faults, tmp_path, badge_video, badge_query
):
    path = write_long_video(tmp_path / "long.mp4", badge_video)
    faults.inject(path, "hang", SAMPLING)
    server = start_server(HOUGHSITE_INDEXING_WORKERS="2", **faults.environment)
    api = server.api()
    url = add(api, path)
    faults.wait_for(path, times=2)
    assert len(set(faults.struck(path))) == 2

    # The slice that neither has taken is put off.
    put_off = "UPDATE indexing_indexjob SET lease_expires = {} WHERE status = 'queued'"
    sql(server, put_off.format("'2999-01-01 00:00:00'"))
    faults.lift(path)
    wait_until(lambda: len(sql(server, "SELECT 1 FROM indexing_segment")) == 2, "two slices")
    result = search(api, badge_query)
    coverage = result["coverage"]
    assert footage.appearances(result["hits"][:2]) == [2, 8]
    assert (coverage["searched"], coverage["partial"]) == (0, 1)
    assert coverage["seconds_searched"] == pytest.approx(2 * SLICE_SECONDS, abs=1)
    assert coverage["seconds_unavailable"] == pytest.approx(SLICE_SECONDS, abs=1)

    sql(server, put_off.format("NULL"))
    assert api.wait(url)["status"] == "ready"
    coverage = search(api, badge_query)["coverage"]
    assert (coverage["searched"], coverage["seconds_unavailable"]) == (1, 0)
