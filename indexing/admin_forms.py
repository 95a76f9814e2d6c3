"""The admin's form for adding footage."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from indexing import library
from indexing.engine.profiles import PROFILES, SETTINGS
from indexing.models import DEFAULT_PROFILE, Video


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(each, initial) for each in data or [None]]


class RateField(forms.FloatField):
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
    samples_per_second = RateField(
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


class ChangeVideoForm(IndexingForm):
    profile = forms.ChoiceField(
        choices=[("", "---------"), *((name, name) for name in PROFILES)],
        required=False,
        help_text="A video can hold a forest of each profile. A new one replaces its like.",
    )

    class Meta:
        model = Video
        fields = ["camera", "recorded", "searchable"]

    def chosen_profile(self) -> str:
        return self.cleaned_data.get("profile") or self.instance.forest.profile


class AddFootageForm(IndexingForm):
    footage = ManyFilesField(help_text="One video, or any number of stills.")
    folder_name = forms.CharField(max_length=255, required=False, help_text="For several stills.")

    class Meta:
        model = Video
        fields = ["camera", "recorded"]

    def clean(self) -> dict[str, Any] | None:
        fields = self.cleaned_data
        if len(fields.get("footage", [])) > 1 and not fields.get("folder_name"):
            self.add_error("folder_name", "Give the folder of stills a name.")
        return super().clean()
