"""The library's other pages: each camera by day, and the viewing report."""

from django.http import HttpRequest, HttpResponse

from frontend.cases import render_in_case


def days(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/days.html")


def report(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/viewing.html")
