"""Every address of the site. All but sign-in, /healthz, time zones and shares need a user."""

from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django_q.models import Failure, OrmQ, Schedule, Success
from drf_spectacular.views import SpectacularAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.routers import SimpleRouter

from houghsite.web.health import healthz
from houghsite.web.time_zones import zone_offsets
from indexing.api.clocks import PictureClockView
from indexing.api.corrections import FormatView
from indexing.api.uploads import UploadViewSet
from indexing.api.videos import DecodePictureView, DemoView, VideoViewSet
from indexing.api.visits import VisitIndexingViewSet, VisitViewSet
from indexing.jobs.reserve import using_reserve
from search.api.bookmarks import BookmarkViewSet
from search.api.browsing import CaseVisitsView, VisitFiltersView
from search.api.cameras import ActivityView, FootageAtView, NeighboursView
from search.api.cases import CaseCustodyViewSet
from search.api.changes import ChangesView
from search.api.days import CalendarView, DaysView
from search.api.deletion import VideoDeletionView
from search.api.excerpts import SavedClipView, SavedStillView
from search.api.exports.exhibits import ExhibitView, TrackExhibitView
from search.api.exports.exports import ExportViewSet
from search.api.searches import SearchViewSet
from search.api.shares import SharedViewSet
from search.api.subjects.subjects import InboxView, SubjectViewSet
from search.api.tracks import TrackViewSet
from search.api.viewing import ViewingLogView, ViewingReportViewSet
from search.api.workers import WorkersView
from search.api.zones.zones import ZoneViewSet

admin.autodiscover()
admin.site.unregister([Failure, OrmQ, Schedule, Success])  # our own job rows tell the true story
admin.site.site_header = admin.site.site_title = "houghsite administration"

router = SimpleRouter()
router.register("cases", CaseCustodyViewSet, basename="case")
router.register("cases", ViewingReportViewSet, basename="case-viewing")
router.register("uploads", UploadViewSet, basename="upload")
router.register("videos", VideoViewSet, basename="video")
router.register("visits", VisitViewSet, basename="visit")
router.register("searches", SearchViewSet, basename="search")
router.register("subjects", SubjectViewSet, basename="subject")
router.register("tracks", TrackViewSet, basename="track")
router.register("zones", ZoneViewSet, basename="zone")
router.register("bookmarks", BookmarkViewSet, basename="bookmark")
router.register("exports", ExportViewSet, basename="export")
router.register("shared", SharedViewSet, basename="shared")
schema = SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation)
api = [
    *router.urls,
    path("searches/<uuid:pk>/exhibit/", ExhibitView.as_view(), name="search-exhibit"),
    path("tracks/<uuid:pk>/exhibit/", TrackExhibitView.as_view(), name="track-exhibit"),
    path("videos/<int:pk>/changes/", ChangesView.as_view(), name="video-changes"),
    path("videos/<int:pk>/clock/", PictureClockView.as_view(), name="video-clock"),
    path("videos/<int:pk>/deletion/", VideoDeletionView.as_view(), name="video-deletion"),
    path("videos/<int:pk>/still/", SavedStillView.as_view(), name="video-still"),
    path("videos/<int:pk>/clip/", SavedClipView.as_view(), name="video-clip"),
    path("videos/<int:pk>/format/", FormatView.as_view(), name="video-format"),
    path("videos/<int:pk>/neighbours/", NeighboursView.as_view(), name="video-neighbours"),
    path("videos/<int:pk>/activity/", ActivityView.as_view(), name="video-activity"),
    path("cases/<int:pk>/footage/", FootageAtView.as_view(), name="case-footage"),
    path("cases/<int:pk>/calendar/", CalendarView.as_view(), name="case-calendar"),
    path("cases/<int:pk>/days/", DaysView.as_view(), name="case-days"),
    path("videos/<int:pk>/viewing/", ViewingLogView.as_view(), name="video-viewing"),
    *(
        path(
            f"videos/<int:pk>/visits/{action}/",
            VisitIndexingViewSet.as_view({"post": action}),
            name=f"video-visits-{action}",
        )
        for action in ("cancel", "retry")
    ),
    path("cases/<int:pk>/visits/", CaseVisitsView.as_view(), name="case-visits"),
    path("cases/<int:pk>/visit-filters/", VisitFiltersView.as_view(), name="case-visit-filters"),
    path("inbox/", InboxView.as_view(), name="inbox"),
    path("workers/", WorkersView.as_view(), name="workers"),
    path("pictures/decode/", DecodePictureView.as_view(), name="decode-picture"),
    path("demo/", DemoView.as_view(), name="demo"),
    path("schema/", schema, name="schema"),
]

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("time-zones.js", zone_offsets, name="time-zones"),
    path("accounts/login/", using_reserve(LoginView.as_view()), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("admin/", admin.site.urls),
    path("api/v1/", include((api, "api"))),
    path("", include("frontend.urls")),
]
