from django.contrib.auth.views import PasswordChangeView
from django.urls import path, reverse_lazy
from django.views.generic import TemplateView

from frontend import views

app_name = "frontend"

password = PasswordChangeView.as_view(
    template_name="frontend/password.html", success_url=reverse_lazy("frontend:password-changed")
)
password_changed = TemplateView.as_view(
    template_name="frontend/password.html", extra_context={"changed": True}
)

urlpatterns = [
    path("", views.library, name="library"),
    path("upload-plan/", views.upload_plan, name="upload-plan"),
    path("upload-plan/sample/", views.upload_sample, name="upload-sample"),
    path("upload-plan/videos/", views.upload_videos, name="upload-videos"),
    path("upload-plan/times/", views.upload_times, name="upload-times"),
    path("videos/<int:pk>/", views.video, name="video"),
    path("picture/", views.picture, name="picture"),
    path("searches/", views.searches, name="searches"),
    path("searches/<uuid:pk>/", views.search, name="search"),
    path("tracks/", views.tracks, name="tracks"),
    path("tracks/<uuid:pk>/", views.track, name="track"),
    path("shared/<str:token>/", views.shared, name="shared"),
    path("accounts/password/", password, name="password"),
    path("accounts/password/changed/", password_changed, name="password-changed"),
]
