"""The page of people and vehicles."""

from django.http import HttpRequest, HttpResponse

from frontend.cases import render_in_case
from indexing.attributes.colour_names import COLOURS
from search.api.browsing import LINE_LENGTH


def visits(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/visits.html", colours=COLOURS, line_length=LINE_LENGTH)
