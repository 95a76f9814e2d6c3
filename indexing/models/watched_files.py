"""What `ingest --watch` has dealt with."""

from django.db import models

from indexing.models.cases import Case
from indexing.models.footage import Video


class WatchedFile(models.Model):
    """A file as it was when it was taken. It outlives its source, which so stays deleted."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    path = models.TextField(help_text="Absolute.")
    size = models.PositiveBigIntegerField()
    modified = models.BigIntegerField(help_text="In nanoseconds since 1970.")
    video = models.ForeignKey(
        Video, models.SET_NULL, null=True, related_name="+", help_text="The first that it made."
    )

    def __str__(self) -> str:
        return self.path
