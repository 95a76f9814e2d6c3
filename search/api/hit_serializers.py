"""The shapes in which the API gives hits and takes judgements."""

from typing import Any

from rest_framework import serializers

from indexing.api.fields import id_field, numbers
from indexing.models import Video
from search.judgements.reviews import OUTCOMES
from search.models import CLIENT_LENGTH, NOTE_LENGTH, Sighting, Verdict

MOST_JUDGED_AT_ONCE = 200


class NumberedChangeSerializer(serializers.Serializer):
    client = serializers.CharField(
        required=False, max_length=CLIENT_LENGTH, help_text="Goes with `sequence`."
    )
    sequence = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=2**53,
        help_text="A change is ignored if this client has sent as high a number for this hit.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("client" in attrs) != ("sequence" in attrs):
            raise serializers.ValidationError({"sequence": ["It goes together with client."]})
        return attrs


class JudgementSerializer(NumberedChangeSerializer):
    """Your own verdict and note. One that is left out stays, and a blank one is withdrawn."""

    verdict = serializers.ChoiceField(Verdict.choices, allow_blank=True)
    note = serializers.CharField(max_length=NOTE_LENGTH, allow_blank=True)


class SameVerdictSerializer(NumberedChangeSerializer):
    """Your own verdict on several hits. A blank one is withdrawn."""

    hits = serializers.ListField(child=id_field(), min_length=1, max_length=MOST_JUDGED_AT_ONCE)
    verdict = serializers.ChoiceField(Verdict.choices, allow_blank=True)


class OpinionSerializer(serializers.Serializer):
    """What one member now says of a hit."""

    author = serializers.CharField()
    is_yours = serializers.BooleanField()
    verdict = serializers.ChoiceField(Verdict.choices, allow_blank=True)
    judged = serializers.DateTimeField(allow_null=True)
    note = serializers.CharField()
    noted = serializers.DateTimeField(allow_null=True)


class SharedHitSerializer(serializers.Serializer):
    """All that a shared link tells of a hit."""

    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Video.Kind.choices)
    camera = serializers.CharField()
    recorded = serializers.DateTimeField(allow_null=True, help_text="As corrected.")
    time_zone = serializers.CharField()
    frame = serializers.IntegerField()
    time = serializers.FloatField()
    start = serializers.FloatField()
    end = serializers.FloatField()
    box = numbers()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    score = serializers.FloatField()
    strength = serializers.ChoiceField(Sighting.Strength.choices)
    weak = serializers.BooleanField(help_text="Possible, with a low score, and judged by nobody.")
    verdict = serializers.ChoiceField(OUTCOMES, allow_blank=True)
    recalled = serializers.BooleanField(help_text="Listed as it was judged in an earlier search.")
    crop = serializers.URLField()
    crop_aspect = serializers.FloatField(help_text="The crop's width divided by its height.")
    picture = serializers.URLField()
    heat_map = serializers.URLField()


class HitSerializer(SharedHitSerializer):
    search = serializers.UUIDField()
    video = serializers.IntegerField()
    source = serializers.CharField()  # type: ignore[assignment]
    still = serializers.CharField(allow_null=True)
    recorder_time = serializers.DateTimeField(allow_null=True)
    path = serializers.ListField(child=numbers(), help_text="Rows of a time and a box.")
    visit = serializers.IntegerField(allow_null=True, help_text="The visit that it is.")
    wearer = serializers.IntegerField(
        allow_null=True, help_text="For a pattern: the person's visit that it lies on."
    )
    views = serializers.ListField(child=serializers.URLField(), help_text="A visit's crops.")
    matched = serializers.ListField(
        child=serializers.FloatField(),
        allow_null=True,
        help_text="The start and end of this search's match, if it outlasts what was judged.",
    )
    judgements = OpinionSerializer(many=True)
    changes = serializers.IntegerField(help_text="How often its judgements have been saved.")
    note = serializers.CharField(help_text="The latest.")
    judged_by = serializers.CharField(allow_null=True, help_text="Who first gave a verdict.")
    judged = serializers.DateTimeField(allow_null=True)


class SeenSerializer(serializers.Serializer):
    changes = serializers.IntegerField(required=False, help_text="From your last answer.")


class JudgedHitsSerializer(serializers.Serializer):
    changes = serializers.IntegerField()
    hits = HitSerializer(many=True, help_text="Empty if nothing has changed since `changes`.")
