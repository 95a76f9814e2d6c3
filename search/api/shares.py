"""The REST API for shared links: for members, and for whoever has one."""

from functools import partial
from pathlib import Path
from typing import Any

from django.utils.cache import add_never_cache_headers
from drf_spectacular.utils import OpenApiParameter, PolymorphicProxySerializer, extend_schema
from rest_framework import status, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.decoding import DecodingPool
from indexing.api.fields import validated
from search.api.hit_judging import NotDone
from search.api.hit_pictures import HitPictures
from search.api.share_serializers import (
    SharedSearchSerializer,
    SharedSightingsSerializer,
    ShareRequestSerializer,
    ShareSerializer,
)
from search.exhibits import link_contents, links
from search.models import SearchJob
from search.pictures import Picture

# A new link's page asks for dozens of pictures at once, and each may need the detector.
_REDACTING = DecodingPool("redacting", 2)


class Sharing(viewsets.GenericViewSet):
    """The links of whichever search or subject `get_object` gives."""

    @extend_schema(responses=ShareSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def shares(self, request: Request, pk: str) -> Response:
        """Its links for people with no account, dead ones too."""
        shares = self.get_object().shares.select_related("created_by")
        context = self.get_serializer_context()
        return Response(ShareSerializer(shares, many=True, context=context).data)

    @extend_schema(request=ShareRequestSerializer, responses={201: ShareSerializer})
    @shares.mapping.post
    def make_share(self, request: Request, pk: str) -> Response:
        """Make a link that shows the chosen sightings to anyone who has it."""
        origin = self.get_object()
        if isinstance(origin, SearchJob) and origin.status != SearchJob.Status.DONE:
            raise NotDone
        asked = validated(ShareRequestSerializer, request.data)
        share = links.make_share(request.user, origin, **asked)
        made = ShareSerializer(share, context=self.get_serializer_context())
        return Response(made.data, status.HTTP_201_CREATED)

    @extend_schema(responses={204: None})
    @action(detail=True, methods=["delete"], url_path=r"shares/(?P<share>\d+)")
    def share(self, request: Request, pk: str, share: str) -> Response:
        """Revoke a link."""
        links.revoke_share(request.user, get_object_or_404(self.get_object().shares, pk=share))
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(auth=[], parameters=[OpenApiParameter("token", str, "path")])
class SharedViewSet(HitPictures):
    """The sightings that a live link holds, for whoever has it."""

    authentication_classes = []
    permission_classes = []
    serializer_class = SharedSearchSerializer
    lookup_url_kwarg = "token"
    lookup_value_regex = "[A-Za-z0-9_-]+"
    caching = "no-store"

    @extend_schema(
        responses=PolymorphicProxySerializer(
            "Shared", [SharedSearchSerializer, SharedSightingsSerializer], None
        )
    )
    def retrieve(self, request: Request, token: str) -> Response:
        share = links.open_share(token)
        shape = SharedSearchSerializer if share.search else SharedSightingsSerializer
        return Response(shape(share, context=self.get_serializer_context()).data)

    def _picture(self, hit: str, kind: Picture) -> Path:
        share = links.open_share(self.kwargs["token"])
        draw = partial(link_contents.picture_of, share, int(hit[:20]), kind)
        return _REDACTING.run(self.request, draw) if share.redacted else draw()

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        add_never_cache_headers(response)  # or a browser would go on showing a dead link
        return super().finalize_response(request, response, *args, **kwargs)
