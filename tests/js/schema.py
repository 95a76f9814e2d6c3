"""Prints the API's OpenAPI schema, from which `make check-js` generates the pages' types."""

import json
import os
import tempfile

import django


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="houghsite.settings", HOUGHSITE_DATA_DIR=folder)
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        from drf_spectacular.generators import SchemaGenerator

        print(json.dumps(SchemaGenerator().get_schema(public=True), default=str))


if __name__ == "__main__":
    main()
