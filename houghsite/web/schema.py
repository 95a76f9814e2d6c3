"""Finishes the OpenAPI schema with what the views do not declare for themselves."""

from collections.abc import Iterator
from typing import Any

MEANINGS = {
    206: "The range that was asked for.",
    304: "It has not changed.",
    400: "The request is invalid. The answer says why, under each field's name or `detail`.",
    401: "Not signed in.",
    403: "Not permitted, or a session sent no valid CSRF token.",
    404: "It does not exist, or is not in your cases.",
    409: "It is not in a state for this, such as unfinished or damaged, or the offset is wrong.",
    411: "The body has no Content-Length.",
    412: "A condition failed, or the version of tus is not spoken here.",
    413: "The upload is too large.",
    415: "The body's type is not taken here.",
    416: "The range lies beyond the end.",
    507: "The server's disk is full.",
}
ERROR = {
    "type": "object",
    "properties": {"detail": {"type": "string"}},
    "additionalProperties": {"description": "Why this field is invalid: a list of messages."},
}


def require_answered_fields(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Have the schema say that an answer holds every field, even one that a request may omit."""
    for name, shape in result["components"]["schemas"].items():
        if "properties" in shape and not name.endswith("Request"):
            shape["required"] = sorted(shape["properties"])
    return result


def list_other_statuses(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["schemas"]["Error"] = ERROR
    body = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}}
    for path, calls in result["paths"].items():
        for method, call in calls.items():
            for status in sorted(set(_statuses(path, method, call))):
                answer = {"description": MEANINGS[status]}
                has_body = status >= 400 and status != 416
                call["responses"].setdefault(str(status), answer | body if has_body else answer)
    return result


def _statuses(path: str, method: str, call: dict[str, Any]) -> Iterator[int]:
    resource = path.split("/")[3]
    places = {parameter["in"] for parameter in call.get("parameters", [])}
    has_body, writes = "requestBody" in call, method != "get"
    if has_body or places - {"path"}:
        yield 400
    if resource != "shared":
        yield 401
    if has_body or places:  # a field or a filter may name a case, and a page may not exist
        yield 404
    if resource != "cases" and (has_body or "path" in places):
        yield 409
    if writes:
        yield from (403, 507)
    if has_body:
        yield from (411, 413, 415)
    if resource == "uploads":
        yield 412
    kinds = call["responses"].get("200", {}).get("content", {})
    if not writes and any(kind.startswith(("image/", "video/")) for kind in kinds):
        yield from (206, 304, 412, 416)
