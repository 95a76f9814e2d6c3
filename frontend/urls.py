from django.urls import path

from frontend import views

app_name = "frontend"

urlpatterns = [
    path("", views.library, name="library"),
    path("upload-plan/", views.upload_plan, name="upload-plan"),
    path("videos/<int:pk>/", views.video, name="video"),
    path("picture/", views.picture, name="picture"),
    path("searches/", views.searches, name="searches"),
    path("searches/<uuid:pk>/", views.search, name="search"),
]
