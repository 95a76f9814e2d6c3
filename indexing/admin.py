"""The corpus in Django's admin."""

from collections.abc import Iterable
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from indexing import library
from indexing.admin_forms import INDEXING_FIELDS, AddFootageForm, ChangeVideoForm
from indexing.forest_admin import ForestInline
from indexing.models import Forest, Video, VideoQuerySet


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Any]]:
        return Forest.Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        status = self.value()
        return cast(VideoQuerySet, queryset).with_status(status) if status else queryset


@admin.register(Video)
class VideoAdmin(admin.ModelAdmin):
    list_display = (*("name", "kind", "camera", "recorded", "status", "forest_size", "searchable"),)
    list_filter = (StatusFilter, "searchable", "kind", "camera", "recorded")
    search_fields = ("name", "camera", "sha256")
    actions = ("index_again", "take_out_of_searches", "put_back_in_searches")
    readonly_fields = (
        *("name", "picture", "status", "problems", "kind", "recorded_in_file", "duration"),
        *("frame_count", "width", "height", "size", "sha256", "added", "added_by"),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Video]:
        return Video.objects.with_forests()

    def view_on_site(self, obj: Video) -> str:
        return reverse("frontend:video", args=[obj.pk])

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> type[ModelForm]:
        kwargs["form"] = ChangeVideoForm if obj else AddFootageForm
        return super().get_form(request, obj, change, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        forest = {"fields": INDEXING_FIELDS}
        if obj is None:
            footage = {"fields": ["footage", "folder_name", "camera", "recorded"]}
            return [(None, footage), ("Forest", forest)]
        details = {"fields": ["camera", "recorded", "searchable", *self.readonly_fields]}
        training = [("Train another forest", {**forest, "classes": ["collapse"]})]
        return [(None, details), *(training if self.has_change_permission(request, obj) else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return self.readonly_fields if obj else ()

    def get_inlines(self, request: HttpRequest, obj: Any) -> list[Any]:
        return [ForestInline] if obj else []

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
        name = fields.pop("folder_name")
        try:
            details = library.Details(**fields, user=cast(User, request.user))
            video, is_new = library.add_footage(name, files, details)
        except library.Refused as error:
            self.message_user(request, str(error), messages.ERROR)
            return HttpResponseRedirect(request.path)
        if is_new:
            self.log_addition(request, video, [{"added": {}}])
        else:
            self.message_user(request, f"{video} was there already.", messages.WARNING)
        return self.response_add(request, video)

    def save_model(self, request: HttpRequest, obj: Video, form: ModelForm, change: bool) -> None:
        # Only what was edited: a worker may be writing the other fields.
        changed = set(form.changed_data)
        obj.save(update_fields=changed - set(INDEXING_FIELDS))
        if changed & set(INDEXING_FIELDS):
            profile, fields = cast(ChangeVideoForm, form).chosen_profile(), form.cleaned_data
            library.start_indexing(obj, profile, fields["samples_per_second"], fields["settings"])

    def get_deleted_objects(
        self, objs: Iterable[Video], request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        # Django would list every segment and sighting, and ask for the right to delete each.
        names = [f"{video}, with its files, forests, pictures and sightings" for video in objs]
        return names, {"videos": len(names)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Video) -> None:
        library.delete_video(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Video]) -> None:
        for video in queryset:
            library.delete_video(video)

    @admin.action(description="Index again", permissions=["change"])
    def index_again(self, request: HttpRequest, queryset: QuerySet[Video]) -> None:
        for video in queryset:
            for profile in sorted({forest.profile for forest in video.forests.all()}):
                library.start_indexing(video, profile)
        self.message_user(request, f"Queued {len(queryset)} for indexing.")

    @admin.action(description="Take out of searches", permissions=["change"])
    def take_out_of_searches(self, request: HttpRequest, queryset: QuerySet[Video]) -> None:
        self.message_user(request, f"Took {queryset.update(searchable=False)} out of searches.")

    @admin.action(description="Put back in searches", permissions=["change"])
    def put_back_in_searches(self, request: HttpRequest, queryset: QuerySet[Video]) -> None:
        self.message_user(request, f"Put {queryset.update(searchable=True)} back in searches.")

    def status(self, video: Video) -> str:
        forest = video.forest
        share = f" ({forest.progress:.0%})" if forest.status == Forest.Status.INDEXING else ""
        return forest.get_status_display() + share

    def forest_size(self, video: Video) -> str:
        return filesizeformat(sum(forest.size for forest in video.forests.all()))

    def problems(self, video: Video) -> str:
        lines = filter(None, [video.forest.error, *video.all_warnings])
        return format_html_join("", "<div>{}</div>", ([line] for line in lines)) or "None"

    def picture(self, video: Video) -> str:
        address = reverse("api:video-thumbnail", args=[video.pk])
        return format_html('<img src="{}" alt="">', address) if video.width else "None"
