"""The admin's form for adding footage."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from indexing import library
from indexing.engine.profiles import PROFILES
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


class ChangeVideoForm(forms.ModelForm):
    samples_per_second = RateField(
        required=False,
        help_text="Give a rate to index it again at that rate. 0 means every frame.",
    )

    class Meta:
        model = Video
        fields = ["camera", "recorded", "searchable"]


class AddFootageForm(forms.ModelForm):
    footage = ManyFilesField(help_text="One video, or any number of stills.")
    folder_name = forms.CharField(max_length=255, required=False, help_text="For several stills.")
    profile = forms.ChoiceField(
        choices=[(name, name) for name in PROFILES], initial=DEFAULT_PROFILE
    )
    samples_per_second = RateField(
        required=False, help_text="Leave it empty for the usual rate. 0 means every frame."
    )

    class Meta:
        model = Video
        fields = ["camera", "recorded"]

    def clean(self) -> dict[str, Any] | None:
        if len(self.cleaned_data.get("footage", [])) > 1 and not self.cleaned_data.get(
            "folder_name"
        ):
            self.add_error("folder_name", "Give the folder of stills a name.")
        return super().clean()
