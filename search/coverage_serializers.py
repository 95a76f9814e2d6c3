"""The shapes in which the API gives what a search covered."""

from rest_framework import serializers

from indexing.models import Video
from search.coverage import State

STATES = [state.value for state in State]


class AmountsSerializer(serializers.Serializer):
    seconds_searched = serializers.FloatField()
    seconds_excluded = serializers.FloatField()
    seconds_unavailable = serializers.FloatField()
    stills_searched = serializers.IntegerField()
    stills_excluded = serializers.IntegerField()
    stills_unavailable = serializers.IntegerField()


class StretchSerializer(serializers.Serializer):
    camera = serializers.CharField()
    state = serializers.ChoiceField(STATES)
    start = serializers.DateTimeField(allow_null=True)
    end = serializers.DateTimeField(allow_null=True)


class SourceCoverageSerializer(StretchSerializer, AmountsSerializer):
    video = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(Video.Kind.choices)
    reason = serializers.CharField()
    undated = serializers.BooleanField()
    damaged = serializers.BooleanField()
    needs_indexing = serializers.BooleanField(help_text="Its index was damaged, missing or old.")
    samples_per_second = serializers.FloatField(allow_null=True)
    hits = serializers.IntegerField()
    deleted = serializers.BooleanField()
    retimed = serializers.BooleanField()
    reshaped = serializers.BooleanField()


class CoverageSerializer(AmountsSerializer):
    """Every source is counted once, as searched, excluded or unavailable."""

    total = serializers.IntegerField()
    searched = serializers.IntegerField()
    excluded = serializers.IntegerField()
    unavailable = serializers.IntegerField()
    partial = serializers.IntegerField(  # type: ignore[assignment]
        help_text="Of the unavailable, those searched in part."
    )
    undated = serializers.IntegerField(help_text="Searched whatever the dates, having none.")
    damaged = serializers.IntegerField(help_text="Searched but for frames that cannot be read.")
    unmeasured = serializers.IntegerField(help_text="Unavailable, and of unknown length.")
    samples_per_second = serializers.ListField(child=serializers.FloatField())
    deleted = serializers.IntegerField(help_text="Deleted since the search.")
    retimed = serializers.IntegerField(help_text="Whose clock or frame rate has changed since.")
    reshaped = serializers.IntegerField(help_text="Whose shape has been corrected since.")
