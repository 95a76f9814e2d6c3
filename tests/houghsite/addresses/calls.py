"""One request to an address, and the list of all addresses."""

import re
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from django.db import transaction
from django.urls import URLResolver, reverse
from rest_framework.test import APIClient

METHODS = ("get", "post", "put", "patch", "delete")
STOPPING = ("cancel", "retry")
TUS = {"HTTP_TUS_RESUMABLE": "1.0.0", "HTTP_UPLOAD_OFFSET": "0", "HTTP_UPLOAD_LENGTH": "1"}


@cache
def one_client():
    """Each new one would load the middleware again."""
    return APIClient(**TUS, HTTP_UPLOAD_METADATA="filename YQ==")


@dataclass
class Call:
    name: str
    args: tuple = ()
    method: str = "get"
    data: Any = None
    status: int = 200  # for a member
    hidden: bool = False  # it names something of the case, which an outsider must not find

    def send(self, user):
        """Gives the status, any redirection and the body, and leaves the database as it was."""
        client = one_client()
        client.cookies.clear()
        with transaction.atomic():
            if user:
                client.force_login(user)
            options = {"format": "json"}
            if isinstance(self.data, bytes):
                options = {"content_type": "application/offset+octet-stream"}
            url = reverse(self.name, args=self.args)
            response = getattr(client, self.method)(url, self.data, **options)
            body = response.getvalue().decode("latin-1")
            transaction.set_rollback(True)
        without_csrf_token = re.sub(r'"\w{64}"', "", body)
        return response.status_code, response.get("Location", ""), without_csrf_token


def secret(name, *args, **options):
    return Call(name, args, hidden=True, **options)


def methods_of(view):
    """Those that an API view answers. A page does not say."""
    kind = getattr(view, "cls", None)
    handled = getattr(view, "actions", None) or filter(partial(hasattr, kind), METHODS)
    return set(handled) & set(kind.http_method_names) if kind else set()


def routes(patterns, namespace=""):
    for entry in patterns:
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else ""
            yield from routes(entry.url_patterns, namespace + inner)
        elif entry.name or namespace != "admin:":  # the admin's unnamed routes only redirect
            yield f"{namespace}{entry.name}", methods_of(entry.callback)
