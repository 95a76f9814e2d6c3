"""The admin's forms for adding and editing footage."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from indexing.cases.services import zone_of_arrivals
from indexing.engine.profiles import PROFILES, SETTINGS
from indexing.footage import library
from indexing.models import DEFAULT_PROFILE, Video
from indexing.times.parsing import parse_moment, typed_text


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(each, initial) for each in data or [None]]


class RateFormField(forms.FloatField):
    def validate(self, value: Any) -> None:
        super().validate(value)
        try:
            if value is not None:
                library.check_rate(value)
        except library.Refused as error:
            raise forms.ValidationError(str(error)) from error


class IndexingForm(forms.ModelForm):
    """Chooses a forest. Its clean data has the given settings under "settings"."""

    profile = forms.ChoiceField(
        choices=[(name, name) for name in PROFILES], initial=DEFAULT_PROFILE
    )
    samples_per_second = RateFormField(
        required=False, help_text="Leave it empty for the usual rate. 0 means every frame."
    )
    trees, depth, patches, threshold, seed = (
        (forms.IntegerField if setting.kind is int else forms.FloatField)(
            required=False, help_text=f"{setting.meaning}."
        )
        for setting in SETTINGS.values()
    )

    def clean(self) -> dict[str, Any] | None:
        fields = self.cleaned_data
        try:
            fields["settings"] = library.take_settings(fields, self.chosen_profile())
        except library.Refused as error:
            raise forms.ValidationError(str(error)) from error
        return super().clean()

    def chosen_profile(self) -> str:
        return self.cleaned_data.get("profile") or DEFAULT_PROFILE


INDEXING_FIELDS = ("profile", "samples_per_second", *SETTINGS)


class FootageForm(IndexingForm):
    user: User

    # Django's own field would read it in the site's zone.
    first_frame = forms.CharField(
        label="Recorded",
        required=False,
        help_text="The first frame by the recorder's clock, in the case's zone: 2024-03-01 14:30.",
    )

    def clean_first_frame(self) -> datetime | None:
        text = self.cleaned_data["first_frame"]
        case = self.instance.case if self.instance.pk else self.cleaned_data.get("case")
        try:
            return parse_moment(text, zone_of_arrivals(self.user, case)) if text else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


class ChangeVideoForm(FootageForm):
    profile = forms.ChoiceField(
        choices=[("", "---------"), *((name, name) for name in PROFILES)],
        required=False,
        help_text="A video can hold a forest of each profile. A new one replaces its like.",
    )

    class Meta:
        model = Video
        fields = ["camera", "searchable"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        video = self.instance
        self.initial["first_frame"] = video.recorded and typed_text(video.recorded, video.case.zone)
        # What counts as changed is judged by the page as it was sent, not by a colleague's edits.
        for name in self.fields.keys() & {"camera", "first_frame", "searchable"}:
            self.fields[name].show_hidden_initial = True

    def chosen_profile(self) -> str:
        return self.cleaned_data.get("profile") or self.instance.forest.profile


class AddFootageForm(FootageForm):
    footage = ManyFilesField(help_text="One video, or any number of stills.")
    folder_name = forms.CharField(max_length=255, required=False, help_text="For several stills.")

    class Meta:
        model = Video
        fields = ["case", "camera"]

    def clean(self) -> dict[str, Any] | None:
        fields = self.cleaned_data
        if len(fields.get("footage", [])) > 1 and not fields.get("folder_name"):
            self.add_error("folder_name", "Give the folder of stills a name.")
        return super().clean()
