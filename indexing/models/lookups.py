"""`name__mentions="étage"`. On SQLite, `icontains` knows the capitals of ASCII alone."""

from typing import Any

from django.db.models import CharField, Lookup
from django.db.models.lookups import Regex

from indexing.spelling import loose_pattern


@CharField.register_lookup
class Mentions(Lookup):
    lookup_name = "mentions"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return Regex(self.lhs, loose_pattern(self.rhs)).as_sql(compiler, connection)
