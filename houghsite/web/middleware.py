"""What every request passes through: content policy, caching, proxies' headers and body limits."""

from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

from indexing.footage.uploads import LARGEST_BYTES, SIZE_LIMIT

Handler = Callable[[HttpRequest], HttpResponse]

LARGEST_ANONYMOUS_BODY = 2**16
POLICY = "; ".join(
    [
        "default-src 'none'",
        *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "media", "font", "connect")),
        "form-action 'self'",
        "base-uri 'none'",
        "frame-ancestors 'none'",
    ]
)


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        return response

    return middleware


def no_store_by_default(get_response: Handler) -> Handler:
    """Or Back would show a search as it was, with verdicts that have since been changed."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def believe_only_proxies(get_response: Handler) -> Handler:
    """Take the client's address and scheme from a configured proxy, and from nobody else."""

    def middleware(request: HttpRequest) -> HttpResponse:
        meta = request.META
        if _is_proxy(meta["REMOTE_ADDR"]):
            # The proxy wrote the last address. Any before it are the client's own claims.
            client = meta.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
            with suppress(ValueError):
                meta["REMOTE_ADDR"] = str(ip_address(client))
        else:
            meta.pop("HTTP_X_FORWARDED_PROTO", None)
        return get_response(request)

    return middleware


def _is_proxy(peer: str) -> bool:
    plain = peer.removeprefix("::ffff:")  # an IPv4 peer of a socket that listens on ::
    return any(ip_address(plain) in network for network in settings.PROXIES)


def check_body(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        # Django would read a chunked body as an empty one. Resumable uploads read their own.
        is_tus = request.path_info.startswith("/api/v1/uploads/")
        takes_chunks = is_tus and request.META.get("wsgi.input_terminated")
        if "Transfer-Encoding" in request.headers and not takes_chunks:
            return JsonResponse({"detail": "Send a Content-Length, not chunks."}, status=411)
        length = int(request.headers.get("Content-Length") or 0)
        if length > LARGEST_BYTES + LARGEST_ANONYMOUS_BODY:  # a form's fields come on top
            return JsonResponse({"detail": SIZE_LIMIT}, status=413)
        # The sign-in form would write a stranger's upload to disk. The API looks at tokens first.
        is_large = length > LARGEST_ANONYMOUS_BODY
        if is_large and not request.path.startswith("/api/") and request.user.is_anonymous:
            return JsonResponse({"detail": "Sign in before sending files."}, status=413)
        return get_response(request)

    return middleware
