"""The `cancel/` and `retry/` calls of anything that workers do."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.statuses import NothingToDo
from indexing.jobs.cancellation import cancel_job, retry_job


class CancelAndRetry(viewsets.GenericViewSet):
    """For a job, or for whatever else has these two services."""

    cancel_work: Callable[..., bool] = staticmethod(cancel_job)
    retry_work: Callable[..., bool] = staticmethod(retry_job)
    retrieve: Any

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the work. Its status becomes `failed`, with `cancelled`."""
        if not self.cancel_work(request.user, self.get_object()):
            raise NothingToDo("The work has already ended, so there is nothing to cancel.")
        return self.retrieve(request, pk)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        """Take up work that failed or was cancelled, under the same id."""
        if not self.retry_work(request.user, self.get_object()):
            raise NothingToDo("Only work that failed or was cancelled can be retried.")
        return self.retrieve(request, pk)
