"""The corpus in Django's admin."""

from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.forms import ModelChoiceField, ModelForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from indexing.admin.forests import ForestInline
from indexing.admin.forms import INDEXING_FIELDS, AddFootageForm, ChangeVideoForm
from indexing.admin.mixins import OWN_CASES, MakingRoom, WorkAdmin, case_time
from indexing.admin.visits import VisitIndexInline
from indexing.cases.access import cases_of, videos_of
from indexing.footage import cancellation, deletion, editing, folders, library
from indexing.footage.damage import DamageCheck, with_index_files
from indexing.footage.visits import progress_of
from indexing.models import Forest, IndexJob, TimeSource, Video, VideoQuerySet


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Any]]:
        return Forest.Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        status = self.value()
        return cast(VideoQuerySet, queryset).with_status(status) if status else queryset


class VideoAdmin(MakingRoom, WorkAdmin):
    """`houghsite.admin` adds what only the search app knows, and registers it."""

    queue = IndexJob.queue
    list_display = (
        *("name", "case", "kind", "camera", "corrected_time", "status", "forest_size"),
        *("visits_status", "searchable"),
    )
    list_filter = (OWN_CASES, StatusFilter, "searchable", "kind", "camera", "recorded")
    search_fields = ("name__mentions", "folder__mentions", "camera__mentions", "sha256")
    cancel_work = staticmethod(cancellation.cancel_indexing)
    retry_work = staticmethod(cancellation.retry_indexing)
    actions = ("index_again", "cancel", "retry", "take_out_of_searches", "put_back_in_searches")
    readonly_fields = (
        *("corrected_time", "time_from", "correction", "name", "case", "picture", "status"),
        *("visits_status", "folder", "correction_of_camera"),
        *("problems", "kind", "duration", "frame_count", "width", "height", "size", "sha256"),
        *("assumed_frame_rate", "assumed_square_pixels", "stated_frame_rate", "stated_aspect"),
        *("time_added", "added_by"),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Video]:
        return with_index_files(videos_of(request.user)).select_related("case")

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return ModelChoiceField(cases_of(request.user), required=False, empty_label="My own")

    def view_on_site(self, obj: Video) -> str:
        return reverse("frontend:video", args=[obj.pk])

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> type[ModelForm]:
        kwargs["form"] = ChangeVideoForm if obj else AddFootageForm
        form = super().get_form(request, obj, change, **kwargs)
        return type(form.__name__, (form,), {"user": request.user})

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        forest = {"fields": INDEXING_FIELDS}
        if obj is None:
            footage = {"fields": ["footage", "folder_name", "case", "camera", "first_frame"]}
            return [(None, footage), ("Forest", forest)]
        if not self.has_change_permission(request, obj):
            return [(None, {"fields": ["camera", "searchable", *self.readonly_fields]})]
        details = {"fields": ["camera", "first_frame", "searchable", *self.readonly_fields]}
        return [(None, details), ("Train another forest", {**forest, "classes": ["collapse"]})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return self.readonly_fields if obj else ()

    def get_inlines(self, request: HttpRequest, obj: Any) -> list[Any]:
        return [ForestInline, VisitIndexInline] if obj else []

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Outside the admin's usual transaction, which would lock SQLite for a whole upload."""
        if request.method == "POST" and self.has_add_permission(request):
            form = self.get_form(request)(request.POST, request.FILES)
            if form.is_valid():
                return self._add_footage(request, form.cleaned_data)
        return super().add_view(request, form_url, extra_context)

    def _add_footage(self, request: HttpRequest, fields: dict[str, Any]) -> HttpResponse:
        files = [(upload.name, upload) for upload in fields.pop("footage")]
        name, fields["recorded"] = fields.pop("folder_name"), fields.pop("first_frame")
        try:
            details = library.Details(**fields, user=cast(User, request.user))
            video, is_new = folders.add_files(name, files, details).sources[0]
        except library.Refused as error:
            self.message_user(request, str(error), messages.ERROR)
            return HttpResponseRedirect(request.path)
        if is_new:
            self.log_addition(request, video, [{"added": {}}])
        else:
            self.message_user(request, f"{video} was there, and is unchanged.", messages.WARNING)
        return self.response_add(request, video)

    def save_model(self, request: HttpRequest, obj: Video, form: ModelForm, change: bool) -> None:
        changed = set(form.changed_data)
        edits = {name: form.cleaned_data[name] for name in changed - set(INDEXING_FIELDS)}
        if "first_frame" in edits:
            edits["recorded"] = edits.pop("first_frame")
        # The form has already written on `obj`, which hides what the values were.
        editing.edit_video(cast(User, request.user), Video.objects.get(pk=obj.pk), **edits)
        if changed & set(INDEXING_FIELDS):
            profile, fields = cast(ChangeVideoForm, form).chosen_profile(), form.cleaned_data
            rate, settings = fields["samples_per_second"], fields["settings"]
            library.reindex(cast(User, request.user), obj, profile, rate, settings)

    def delete_model(self, request: HttpRequest, obj: Video) -> None:
        deletion.delete_video(obj, cast(User, request.user))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Video]) -> None:
        for video in queryset:
            self.delete_model(request, video)

    @admin.action(description="Index again", permissions=["change"])
    def index_again(self, request: HttpRequest, queryset: QuerySet[Video]) -> None:
        for video in queryset:
            for profile in sorted({forest.profile for forest in video.forests.all()}):
                library.index_again(cast(User, request.user), video, profile=profile)
        self.message_user(request, f"Queued {len(queryset)} for indexing.")

    def has_stop_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request)

    @admin.action(description="Take out of searches", permissions=["change"])
    def take_out_of_searches(self, request: HttpRequest, queryset: QuerySet[Video]) -> None:
        for video in queryset:
            editing.edit_video(cast(User, request.user), video, searchable=False)
        self.message_user(request, f"Took {len(queryset)} out of searches.")

    @admin.action(description="Put back in searches", permissions=["change"])
    def put_back_in_searches(self, request: HttpRequest, queryset: QuerySet[Video]) -> None:
        for video in queryset:
            editing.edit_video(cast(User, request.user), video, searchable=True)
        self.message_user(request, f"Put {len(queryset)} back in searches.")

    def corrected_time(self, video: Video) -> str:
        return case_time(video.corrected, video.case)

    def correction_of_camera(self, video: Video) -> float:
        return video.case.camera_corrections.get(video.camera, 0)

    def time_from(self, video: Video) -> str:
        return TimeSource(video.time_source).label if video.time_source else ""

    @admin.display(description="added")
    def time_added(self, video: Video) -> str:
        return case_time(video.added, video.case)

    def status(self, video: Video) -> str:
        return DamageCheck().of(video) or _status(video.forest.status, video.forest.progress)

    @admin.display(description="visits")
    def visits_status(self, video: Video) -> str:
        visits = progress_of(video)
        return _status(visits.status, visits.progress)

    def forest_size(self, video: Video) -> str:
        return filesizeformat(sum(forest.size for forest in video.forests.all()))

    def problems(self, video: Video) -> str:
        lines = filter(None, [video.forest.error, progress_of(video).error, *video.all_warnings])
        return format_html_join("", "<div>{}</div>", ([line] for line in lines)) or "None"

    def picture(self, video: Video) -> str:
        address = reverse("api:video-thumbnail", args=[video.pk])
        return format_html('<img src="{}" alt="">', address) if video.width else "None"


def _status(status: str, progress: float) -> str:
    share = f" ({progress:.0%})" if status == Forest.Status.INDEXING else ""
    return Forest.Status(status).label + share
