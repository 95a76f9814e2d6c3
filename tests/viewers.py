"""Clients that keep a request open, as a paused video or a poor network does."""

import socket
from urllib.parse import urljoin, urlsplit

from tests.processes import PATIENCE


def stalled_reader(api, address, method="GET", **headers):
    """A connection that has sent a request, and reads nothing until it is told to."""
    url = urlsplit(urljoin(api.base, address))
    headers = {"Host": url.netloc, "Authorization": api.headers["Authorization"], **headers}
    lines = [f"{method} {url.path}?{url.query} HTTP/1.1", *map(": ".join, headers.items()), "\r\n"]
    connection = socket.socket()
    connection.settimeout(PATIENCE)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect((url.hostname, url.port))
    connection.sendall("\r\n".join(lines).encode())
    return connection
