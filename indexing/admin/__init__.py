"""Footage, forests and the audit log in Django's admin."""

from indexing.admin import audit, footage, forests  # noqa: F401 (each registers itself)
