"""One upload to a real server, through everything that can interrupt it."""

import base64
import hashlib
import random
import signal
import socket
import struct
from http.client import HTTPConnection
from urllib.parse import urlsplit

from indexing.api.uploads import BYTES, CHUNK_BYTES
from tests.processes import wait_until

STEP = 4 * CHUNK_BYTES


def test_an_upload_resumes_after_drops_a_silent_connection_and_a_killed_server(
    web_server, start_server, badge_video
):
    padding = random.Random(0).randbytes(6 * STEP)
    content = badge_video.read_bytes() + struct.pack(">I4s", len(padding) + 8, b"free") + padding
    server, api = web_server, web_server.api()
    name = base64.b64encode("Tür 1.mp4".encode()).decode()
    announcement = {"Upload-Length": str(len(content)), "Upload-Metadata": f"filename {name}"}
    created = api.post("uploads/", headers=announcement)
    path = urlsplit(created.headers["Location"]).path

    def offset():
        return int(api.head(path).headers["Upload-Offset"])

    def headers(start):
        return {"Tus-Resumable": "1.0.0", "Upload-Offset": str(start), "Content-Type": BYTES}

    def send_some(start):
        """Promise the rest of the file, but stop in mid-body."""
        connection = HTTPConnection(urlsplit(server.url).netloc)
        promise = {**api.headers, **headers(start), "Content-Length": len(content) - start}
        connection.request("PATCH", path, content[start : start + STEP + 99_999], promise)
        wait_until(lambda: offset() == start + STEP, "the bytes to be written")
        return connection

    send_some(0).close()
    wait_until(lambda: offset() > STEP, "the last bytes before the close")

    reset = send_some(offset())
    reset.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    reset.close()

    # A pulled cable closes nothing. The request that resumes must not wait for the old one,
    # and the old one must do no harm if it wakes.
    silent = send_some(offset())
    resumed = send_some(offset())
    reached = offset()
    silent.sock.shutdown(socket.SHUT_WR)
    assert silent.getresponse().status == 409
    assert offset() == reached

    assert "Traceback" not in server.log
    server.stop(by=signal.SIGKILL)
    silent.close()
    resumed.close()
    server = start_server()
    api = server.api()
    start = offset()
    assert reached <= start < len(content)
    assert api.patch(path, data=content[start:], headers=headers(start)).status_code == 204

    added = api.post("videos/", json={"upload": [created.json()["id"]]}).json()
    video = api.wait(f"videos/{added['id']}/")
    assert (video["name"], video["status"]) == ("Tür 1.mp4", "ready")
    assert video["sha256"] == hashlib.sha256(content).hexdigest()
