"""Shared by the commands that read arguments with the API's own parsers."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import Any, TypeVar

from django.core.management.base import CommandParser

from indexing.engine.profiles import PROFILES
from indexing.models import DEFAULT_PROFILE

Parsed = TypeVar("Parsed")


def argument(parse: Callable[..., Parsed], **options: Any) -> Callable[[str], Parsed]:
    """Make argparse show the parser's own message, which it would otherwise replace."""

    def convert(text: str) -> Parsed:
        try:
            return parse(text, **options)
        except ValueError as error:
            raise ArgumentTypeError(str(error)) from error

    return convert


def add_profile_and_json(parser: CommandParser) -> None:
    parser.add_argument(
        "--profile", choices=list(PROFILES), default=DEFAULT_PROFILE, help="the kind of forest"
    )
    parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")
