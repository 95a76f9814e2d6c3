"""Refuses request bodies that should not be read."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

from indexing.uploads.store import LARGEST_BYTES, SIZE_LIMIT

Handler = Callable[[HttpRequest], HttpResponse]

LARGEST_ANONYMOUS_BODY = 2**16


def check_body(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        # Django would read a chunked body as an empty one.
        if "Transfer-Encoding" in request.headers:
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
