"""The pages of Django's admin that concern the whole site."""

from houghsite.admin import accounts, cases, footage  # noqa: F401 (each registers itself)
