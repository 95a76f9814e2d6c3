"""The settings of a site behind a TLS proxy, all of which follow from its public address."""

from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

YEAR_SECONDS = 365 * 24 * 3600


def https_settings(url: str, other_hosts: list[str]) -> dict[str, Any]:
    parts = urlsplit(url)
    host = parts.netloc.lower().removesuffix(":443")  # as browsers write it
    name, _port = split_domain_port(host)
    if parts.scheme != "https" or not name or parts.path.strip("/") or parts.query:
        raise ImproperlyConfigured(
            "HOUGHSITE_URL must be https:// and a host name, with no path, "
            f"such as https://houghsite.example.org. It is {url!r}."
        )
    return {
        "ALLOWED_HOSTS": [*other_hosts, name],
        "CSRF_TRUSTED_ORIGINS": [f"https://{host}"],
        "CSRF_COOKIE_SECURE": True,
        "SESSION_COOKIE_SECURE": True,
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
        "SECURE_SSL_REDIRECT": True,
        "SECURE_SSL_HOST": host,
        "SECURE_REDIRECT_EXEMPT": [r"^healthz$"],
        "SECURE_HSTS_SECONDS": YEAR_SECONDS,
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SECURE_HSTS_PRELOAD": True,
    }
