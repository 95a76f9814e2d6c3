"""Serves the pictures of hits, to members and through shared links."""

from pathlib import Path

from django.http import Http404, HttpResponseBase
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request

from indexing.api.responses import KEEP_AN_HOUR, file_response, gives_jpeg
from search import pictures
from search.models import SearchJob, Sighting

HIT = r"hits/(?P<hit>\d+)"
_DRAWINGS = {
    "crop": pictures.sighting_crop,
    "picture": pictures.sighting_picture,
    "heat_map": pictures.sighting_heat_map,
}


class HitPictures(viewsets.GenericViewSet):
    """The pictures of the hits of whichever search `get_object` gives."""

    queryset = SearchJob.objects.none()  # tells the schema the model
    caching = KEEP_AN_HOUR

    @gives_jpeg
    @action(detail=True, url_path=f"{HIT}/crop")
    def hit_crop(self, request: Request, hit: str, **_search: str) -> HttpResponseBase:
        """The hit's box, with a small margin."""
        return self._send(self._picture(hit, "crop"))

    @gives_jpeg
    @action(detail=True, url_path=f"{HIT}/picture")
    def hit_picture(self, request: Request, hit: str, **_search: str) -> HttpResponseBase:
        """The hit's whole frame."""
        return self._send(self._picture(hit, "picture"))

    @gives_jpeg
    @action(detail=True, url_path=f"{HIT}/heat-map")
    def hit_heat_map(self, request: Request, hit: str, **_search: str) -> HttpResponseBase:
        """The hit's whole frame, darkened, with the patches that voted from blue to red."""
        return self._send(self._picture(hit, "heat_map"))

    def _picture(self, hit: str, kind: pictures.Picture) -> Path:
        return _DRAWINGS[kind](self._hit(hit))

    def _hit(self, pk: str) -> Sighting:
        search = self.get_object()
        try:
            return get_object_or_404(search.sightings.select_related("video"), pk=pk)
        except Http404:
            return get_object_or_404(search.dropped_hits, hit=pk).as_listed()

    def _send(self, path: Path) -> HttpResponseBase:
        return file_response(self.request, path, caching=self.caching)
