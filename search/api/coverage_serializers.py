"""The shapes in which the API gives what a search covered."""

from rest_framework import serializers

from indexing.models import Video
from search.coverage.source_plan import Cause, State

STATES = [state.value for state in State]
TONES = ["good", "busy", "warning"]
SAMPLES = "Frames taken each second, counting those of which only fine detail is kept. 0 is all."
WHOLE_SAMPLES = "Of those, the frames that are searched whole."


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


class FactSerializer(serializers.Serializer):
    text = serializers.CharField()
    tone = serializers.ChoiceField(TONES, allow_blank=True)


class SourceWordsSerializer(serializers.Serializer):
    """A source's coverage as people read it. What does not apply is blank."""

    state = serializers.CharField()
    tone = serializers.ChoiceField(TONES, allow_blank=True)
    remark = serializers.CharField()
    sampling = serializers.CharField()
    searched = serializers.CharField()
    excluded = serializers.CharField()
    unavailable = serializers.CharField()


class SourceCoverageSerializer(StretchSerializer, AmountsSerializer):
    video = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(Video.Kind.choices)
    reason = serializers.CharField()
    undated = serializers.BooleanField()
    damaged = serializers.BooleanField()
    needs_indexing = serializers.BooleanField(help_text="Someone must index it again.")
    waiting = serializers.BooleanField(help_text="For its index to be rebuilt after an upgrade.")
    pattern_only = serializers.ChoiceField(
        [cause.value for cause in Cause],
        allow_blank=True,
        help_text="Why its people and vehicles were not searched, if one was sought.",
    )
    samples_per_second = serializers.FloatField(allow_null=True, help_text=SAMPLES)
    whole_samples_per_second = serializers.FloatField(allow_null=True, help_text=WHOLE_SAMPLES)
    hits = serializers.IntegerField()
    deleted = serializers.BooleanField()
    retimed = serializers.BooleanField()
    reshaped = serializers.BooleanField()
    words = SourceWordsSerializer()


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
    waiting = serializers.IntegerField(help_text="For their indexes to be rebuilt.")
    pattern_only = serializers.DictField(
        child=serializers.IntegerField(), help_text="How many sources had each such cause."
    )
    samples_per_second = serializers.ListField(child=serializers.FloatField(), help_text=SAMPLES)
    whole_samples_per_second = serializers.ListField(
        child=serializers.FloatField(), help_text=WHOLE_SAMPLES
    )
    added = serializers.IntegerField(help_text="Wanted, but added since. Not in the total.")
    now_searchable = serializers.IntegerField(help_text="Missed, but searchable since.")
    deleted = serializers.IntegerField(help_text="Deleted since the search.")
    retimed = serializers.IntegerField(help_text="Whose clock or frame rate has changed since.")
    reshaped = serializers.IntegerField(help_text="Whose shape has been corrected since.")
    earlier_version = serializers.BooleanField(help_text="Its amounts may include pauses.")
    stale = serializers.BooleanField(help_text="The same search may find more now.")
    facts = FactSerializer(many=True, help_text="All of the above, as people read it.")
    caveat = serializers.CharField(help_text="Why an empty result is not final, or blank.")
