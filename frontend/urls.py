from django.contrib.auth.views import PasswordChangeView
from django.urls import path, reverse_lazy
from django.views.generic import TemplateView

from frontend import browsing, case_log, changes, exports, subjects, viewing, views, zones

app_name = "frontend"

password = PasswordChangeView.as_view(
    template_name="frontend/password.html", success_url=reverse_lazy("frontend:password-changed")
)
password_changed = TemplateView.as_view(
    template_name="frontend/password.html", extra_context={"changed": True}
)
chronology, offers = {"template": "frontend/subject.html"}, {"template": "frontend/offers.html"}
inbox = {**offers, "is_inbox": True}

urlpatterns = [
    path("", views.library, name="library"),
    path("days/", viewing.days, name="days"),
    path("viewing/", viewing.report, name="viewing"),
    path("upload-plan/", views.upload_plan, name="upload-plan"),
    path("upload-plan/sample/", views.upload_sample, name="upload-sample"),
    path("upload-plan/videos/", views.upload_videos, name="upload-videos"),
    path("upload-plan/times/", views.upload_times, name="upload-times"),
    path("videos/<int:pk>/", views.video, name="video"),
    path("videos/<int:pk>/changes/", changes.changes, name="changes"),
    path("visits/", browsing.visits, name="visits"),
    path("picture/", views.picture, name="picture"),
    path("searches/", views.searches, name="searches"),
    path("searches/<uuid:pk>/", views.search, name="search"),
    path("subjects/", subjects.subjects, name="subjects"),
    path("inbox/", subjects.subjects, {"is_inbox": True}, name="inbox"),
    path("subjects/<uuid:pk>/", subjects.subject, chronology, name="subject"),
    path("subjects/<uuid:pk>/offers/", subjects.subject, offers, name="subject-offers"),
    path("subjects/<uuid:pk>/inbox/", subjects.subject, inbox, name="subject-inbox"),
    path("tracks/", views.tracks, name="tracks"),
    path("tracks/<uuid:pk>/", views.track, name="track"),
    path("zones/", zones.zones, name="zones"),
    path("zones/<uuid:pk>/", zones.zone, name="zone"),
    path("videos/<int:pk>/zones/new/", zones.new_zone, name="new-zone"),
    path("log/", case_log.log, name="log"),
    path("exports/", exports.exports, name="exports"),
    path("exports/<uuid:pk>/", exports.export, name="export"),
    path("shared/<str:token>/", views.shared, name="shared"),
    path("accounts/password/", password, name="password"),
    path("accounts/password/changed/", password_changed, name="password-changed"),
]
