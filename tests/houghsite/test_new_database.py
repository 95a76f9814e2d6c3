"""A new SQLite database is made from the models, and must equal a migrated one."""

import json

from tests.processes import Site

DESCRIBE = """
import json
from django.contrib.auth.models import Permission
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

look, found = connection.introspection, {}
with connection.cursor() as cursor:
    for table in look.table_names():
        columns = look.get_table_description(cursor, table)
        rules = look.get_constraints(cursor, table).values()
        cursor.execute(f'SELECT count(*) FROM "{table}"')
        found[table] = [
            cursor.fetchone(),
            sorted((each.name, each.type_code, each.null_ok, each.default) for each in columns),
            sorted(json.dumps(each, sort_keys=True) for each in rules),
        ]
found["applied"] = sorted(MigrationRecorder(connection).applied_migrations())
found["permissions"] = sorted(Permission.objects.values_list("codename", flat=True))
print(json.dumps(found))
"""


def test_it_has_the_tables_constraints_and_rows_of_a_migrated_one(tmp_path):
    made, migrated = (Site(tmp_path / name, DATABASE_URL="") for name in "ab")
    migrated.manage("migrate")
    first, second = (
        json.loads(site.manage("shell", "-v", 0, "-c", DESCRIBE).stdout)
        for site in (made, migrated)
    )
    assert first.keys() == second.keys() and "view_video" in first["permissions"]
    for name in first:
        assert first[name] == second[name], name
    assert "No migrations to apply" in made.manage("migrate").stdout
