"""The pages. Each is a shell that its script fills from the REST API."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def library(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/library.html")


def video(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "frontend/video.html")


def picture(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/picture.html")


def searches(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/searches.html")


def search(request: HttpRequest, pk: UUID) -> HttpResponse:
    return render(request, "frontend/results.html")
