"""Sessions that last through a full disk, so that someone can sign in and make room."""

from django.contrib.sessions.backends import db

from indexing.jobs.reserve import using_reserve


class SessionStore(db.SessionStore):
    @using_reserve
    def save(self, must_create: bool = False) -> None:
        super().save(must_create)
