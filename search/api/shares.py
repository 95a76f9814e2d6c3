"""The REST API for whoever has a shared link."""

from typing import Any

from django.utils.cache import add_never_cache_headers
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from search.api import share_serializers
from search.api.hit_pictures import HitPictures
from search.exhibits import links
from search.models import SearchJob


@extend_schema(auth=[], parameters=[OpenApiParameter("token", str, "path")])
class SharedViewSet(HitPictures):
    """A search's sightings, for whoever has a live link."""

    authentication_classes = []
    permission_classes = []
    serializer_class = share_serializers.SharedSearchSerializer
    lookup_url_kwarg = "token"
    lookup_value_regex = "[A-Za-z0-9_-]+"
    caching = "no-store"

    def get_object(self) -> SearchJob:
        return links.open_share(self.kwargs["token"]).search

    def retrieve(self, request: Request, token: str) -> Response:
        share = links.open_share(token)
        context = {**self.get_serializer_context(), "share": share}
        return Response(self.get_serializer(share.search, context=context).data)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        add_never_cache_headers(response)  # or a browser would go on showing a dead link
        return super().finalize_response(request, response, *args, **kwargs)
