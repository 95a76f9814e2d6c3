"""Footage, forests, visits and the audit log in Django's admin."""

from indexing.admin import audit, footage, forests, visits  # noqa: F401 (each registers itself)
