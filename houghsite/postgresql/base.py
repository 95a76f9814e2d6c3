"""Django's PostgreSQL backend, made to keep the promises that the code has from SQLite.

Transactions run one at a time, so what one has read stays true until it commits. They are short,
and reads and lease renewals do not wait their turn. Text of any length and content can be stored.
"""

import json
import re
from typing import Any

from django.conf import settings
from django.db.backends.postgresql import base, operations
from psycopg.types.json import Jsonb
from psycopg.types.string import StrDumperUnknown

_TURN = int.from_bytes(b"hough")  # names an advisory lock, which is private to its database
_ESCAPED_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")
_IN_PLACE_OF_NUL = "\N{REPLACEMENT CHARACTER}"


class _TextDumper(StrDumperUnknown):
    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", _IN_PLACE_OF_NUL))


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> Any:
        def dumps(value: Any) -> bytes:
            text = json.dumps(value, cls=encoder, ensure_ascii=False)
            return _ESCAPED_NUL.sub(rf"\1{_IN_PLACE_OF_NUL}", text).encode(errors="replace")

        return Jsonb(value, dumps)


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    data_types = {**base.DatabaseWrapper.data_types, "CharField": "varchar"}

    def get_connection_params(self) -> dict[str, Any]:
        # Notice a server that has vanished, which would otherwise be waited for for hours.
        patience = {"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
        return patience | super().get_connection_params()

    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.adapters.register_dumper(str, _TextDumper)
        # A host that vanishes or freezes during its turn must not keep the others waiting.
        self.connection.execute(
            "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; "
            "SET tcp_keepalives_count = 3; SET tcp_user_timeout = '15s'; SET lock_timeout = '60s'; "
            f"SET idle_in_transaction_session_timeout = {int(settings.STALL_SECONDS * 1000)}"
        )

    def _set_autocommit(self, autocommit: bool) -> None:
        super()._set_autocommit(autocommit)  # type: ignore[misc]
        if not autocommit:
            try:
                with self.wrap_database_errors:
                    self.connection.execute(f"SELECT pg_advisory_xact_lock({_TURN})")
            except BaseException:
                self.close()  # Django does not know that a transaction has begun
                raise
