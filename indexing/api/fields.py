"""Fields and helpers that the whole API shares."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, TypeVar

from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers

from indexing.cases.access import cases_of
from indexing.engine.profiles import PROFILES
from indexing.media.errors import UnreadableMedia
from indexing.times.parsing import parse_moment, parse_time

Parsed = TypeVar("Parsed")


def parsed(parse: Callable[..., Parsed], *arguments: Any, **options: Any) -> Parsed:
    """Call a parser that commands share, and make its complaint the field's."""
    try:
        return parse(*arguments, **options)
    except (ValueError, UnreadableMedia) as error:
        raise serializers.ValidationError(str(error)) from error


def validated(
    shape: type[serializers.Serializer], data: Any, context: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    serializer = shape(data=data, context=dict(context or {}))
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def link(serializer: serializers.Field, name: str, *arguments: object) -> str:
    return serializer.context["request"].build_absolute_uri(reverse(name, args=arguments))


class TimeField(serializers.DateTimeField):
    """Reads a time in `context["zone"]` unless it has an offset, and writes one as it is."""

    def __init__(self, *, end: bool = False, **options: Any) -> None:
        super().__init__(**{"required": False, "allow_null": True, **options})
        self.end = end

    def to_internal_value(self, value: Any) -> datetime:
        return parsed(parse_time, str(value), self.context["zone"], self.end)

    def enforce_timezone(self, value: datetime) -> datetime:
        return value


class RecordingTimeField(TimeField):
    def to_internal_value(self, value: Any) -> datetime:
        return parsed(parse_moment, str(value), self.context["zone"])


class CaseField(serializers.IntegerField):
    """One of the user's cases. Anyone else's gets the same answer as one that does not exist."""

    def to_internal_value(self, data: Any) -> Any:
        cases = cases_of(self.context["request"].user)
        return get_object_or_404(cases, pk=super().to_internal_value(data))


class ProfileField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(list(PROFILES), **options)


class ChosenCaseSerializer(serializers.Serializer):
    case = CaseField(required=False, allow_null=True)


def numbers() -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField())


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**63 - 1, **options)
