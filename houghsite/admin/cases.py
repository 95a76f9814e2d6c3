"""Cases in Django's admin: their members, holding them and closing them."""

from typing import Any, cast

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from indexing.admin.mixins import case_time
from indexing.cases import services
from indexing.cases.access import cases_of, may_close, memberships_of
from indexing.cases.holds import DeletionRefused, set_hold
from indexing.models import Case
from indexing.times.parsing import check_zone
from search.retention import consequences
from search.retention.closing import close_case

LIST = "admin:indexing_case_changelist"


class CaseForm(forms.ModelForm):
    def clean_time_zone(self) -> str:
        try:
            return check_zone(self.cleaned_data["time_zone"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_members(self) -> QuerySet[User]:
        if not (members := self.cleaned_data["members"]).filter(is_active=True).exists():
            raise forms.ValidationError("A case needs at least one active member.")
        return members


@admin.register(Case)
class CaseAdmin(admin.ModelAdmin):
    form = CaseForm
    list_display = ("name", "state", "member_names", "time_zone", "time_opened")
    list_filter = ("on_hold", ("closed", admin.EmptyFieldListFilter))
    search_fields = ("name__mentions", "members__username")
    filter_horizontal = ("members",)
    actions = ("put_on_hold", "lift_hold", "close")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Case]:
        # By id, so that a search among the members is not tied to the user's own membership.
        own = memberships_of(request.user).values("pk")
        return Case.objects.filter(pk__in=own).prefetch_related("members")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["name", "time_zone", "members", "on_hold", *self.get_readonly_fields(request, obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj is None:
            return []
        ending = ["time_closed"] if obj.closed else ["closing"] if may_close(request.user) else []
        return ["time_opened", "audit_log", *ending]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"members": [request.user.pk], "time_zone": settings.TIME_ZONE}

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.closed)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # it holds its audit log

    def has_close_permission(self, request: HttpRequest) -> bool:
        return may_close(request.user)

    def save_model(self, request: HttpRequest, obj: Case, form: Any, change: bool) -> None:
        user, fields = cast(User, request.user), form.cleaned_data
        if change:  # the form has already written on `obj`, which hides what the values were
            case = Case.objects.get(pk=obj.pk)
            services.change_case(user, case, fields["name"], fields["time_zone"])
        else:
            case = services.open_case(user, fields["name"], fields["time_zone"])
            obj.pk = case.pk
        for member in fields["members"]:
            services.add_member(user, case, member)
        for member in case.members.exclude(pk__in=fields["members"]):
            services.remove_member(user, case, member)
        set_hold(user, case, fields["on_hold"])

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """The members have been saved, each with an entry in the log."""

    @admin.action(description="Put on hold", permissions=["change"])
    def put_on_hold(self, request: HttpRequest, queryset: QuerySet[Case]) -> None:
        for case in queryset:
            set_hold(cast(User, request.user), case, True)
        self.message_user(request, "Nothing can be deleted until the hold is lifted.")

    @admin.action(description="Lift the hold", permissions=["change"])
    def lift_hold(self, request: HttpRequest, queryset: QuerySet[Case]) -> None:
        for case in queryset:
            set_hold(cast(User, request.user), case, False)
        self.message_user(request, "The hold is lifted.")

    @admin.action(description="Close and erase…", permissions=["close"])
    def close(self, request: HttpRequest, queryset: QuerySet[Case]) -> HttpResponse | None:
        if len(queryset) == 1 and not queryset[0].closed:
            return redirect("admin:indexing_case_close", queryset[0].pk)
        self.message_user(request, "Choose one open case at a time.", messages.ERROR)
        return None

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.close_view)
        return [path("<int:pk>/close/", view, name="indexing_case_close"), *super().get_urls()]

    def close_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        case = get_object_or_404(cases_of(request.user), pk=pk)
        if not may_close(request.user):
            raise PermissionDenied
        if request.method == "POST" and request.POST.get("name", "").strip() == case.name.strip():
            try:
                close_case(cast(User, request.user), case)
                self.message_user(request, f"“{case}” is closed, and its footage is erased.")
            except DeletionRefused as refusal:
                self.message_user(request, str(refusal), messages.ERROR)
            return redirect(LIST)
        context = {
            **self.admin_site.each_context(request),
            **{"title": f"Close “{case}”?", "case": case, "opts": self.opts},
            "told": consequences.of_case(request.user, case),
            "is_misspelt": request.method == "POST",
        }
        return TemplateResponse(request, "admin/indexing/case/close.html", context)

    def state(self, case: Case) -> str:
        return "Closed" if case.closed else "On hold" if case.on_hold else "Open"

    @admin.display(description="members")
    def member_names(self, case: Case) -> str:
        return services.member_names(case)

    @admin.display(description="opened", ordering="opened")
    def time_opened(self, case: Case) -> str:
        return case_time(case.opened, case)

    @admin.display(description="closed", ordering="closed")
    def time_closed(self, case: Case) -> str:
        return case_time(case.closed, case)

    def audit_log(self, case: Case) -> str:
        address = reverse("frontend:log", query={"case": case.pk})
        return format_html('<a href="{}">Read or export it</a>', address)

    def closing(self, case: Case) -> str:
        address = reverse("admin:indexing_case_close", args=[case.pk])
        return format_html('<a href="{}">Close and erase this case…</a>', address)
