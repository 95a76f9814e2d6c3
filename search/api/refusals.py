"""Turns what a service refuses into a 400."""

from collections.abc import Iterator
from contextlib import contextmanager

from rest_framework.exceptions import ValidationError

from search.filters.scope import FilterError


@contextmanager
def refusing() -> Iterator[None]:
    """Makes a service's complaint about a field the API's."""
    try:
        yield
    except FilterError as error:
        raise ValidationError({error.field: [str(error)]}) from error
