"""Django settings. docs/administration.md lists the environment variables."""

import zoneinfo
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path

import environ

from houghsite.data_folder import find_room_for_kernels, prepare_data_folder
from houghsite.web.https import https_settings
from indexing.jobs.queues import QUEUES

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package. A checkout has them beside it.
INSTALLED = (PACKAGE_DIR / "templates").is_dir()
ASSETS_DIR = PACKAGE_DIR if INSTALLED else PACKAGE_DIR.parent
DEFAULT_DATA_DIR = Path("~/.local/share/houghsite") if INSTALLED else PACKAGE_DIR.parent / "data"
DATA_DIR = Path(env.str("HOUGHSITE_DATA_DIR", "") or DEFAULT_DATA_DIR).expanduser().resolve()

SECRET_KEY = prepare_data_folder(DATA_DIR)
find_room_for_kernels(DATA_DIR)
DEBUG = env.bool("HOUGHSITE_DEBUG", False)
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *env.list("HOUGHSITE_ALLOWED_HOSTS", default=[]),
]
PROXIES = []
if PUBLIC_URL := env.str("HOUGHSITE_URL", ""):
    globals().update(https_settings(PUBLIC_URL, ALLOWED_HOSTS))
    proxies = env.list("HOUGHSITE_PROXIES", default=[]) or ["127.0.0.1", "::1"]
    PROXIES = [ip_network(proxy.strip()) for proxy in proxies]
SITE_ADDRESS = (PUBLIC_URL or env.str("HOUGHSITE_SERVED_AT", "http://127.0.0.1:8000")).rstrip("/")

EMAIL_HOST = ""  # so nothing is sent until an operator sets up mail
if env.str("HOUGHSITE_EMAIL_URL", ""):
    globals().update(env.email_url("HOUGHSITE_EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("HOUGHSITE_EMAIL_FROM", "houghsite@localhost")
EMAIL_TIMEOUT = 30

TIME_ZONE = env.str("HOUGHSITE_TIME_ZONE", "UTC")
USE_TZ = True
zoneinfo.reset_tzpath([])  # use the tzdata package, as the system's rules may be years old
READ_CLOCKS = env.bool("HOUGHSITE_READ_CLOCKS", True)
USE_I18N = False
LANGUAGE_CODE = "en-gb"
FORMAT_MODULE_PATH = "houghsite.formats"

INSTALLED_APPS = [
    "houghsite",
    "frontend",
    "search",
    "indexing",
    # urls.py loads the admin's modules, so commands that serve no page never import them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_q",
    "rest_framework",
    "rest_framework.authtoken",
]

MIDDLEWARE = [
    "houghsite.web.middleware.content_security_policy",
    "houghsite.web.middleware.believe_only_proxies",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "houghsite.web.middleware.no_store_by_default",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "indexing.cases.accounts.remember_request",
    "houghsite.web.middleware.check_body",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "houghsite.urls"
WSGI_APPLICATION = "houghsite.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

if env.str("DATABASE_URL", ""):
    database = env.db_url("DATABASE_URL")
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "houghsite.sqlite3"}
if database["ENGINE"] == "django.db.backends.sqlite3":
    database["OPTIONS"] = {
        "timeout": 20,
        # A transaction that starts as a reader fails at once if it must wait to become a writer.
        "transaction_mode": "IMMEDIATE",
        "init_command": "PRAGMA journal_mode=WAL",
    }
elif database["ENGINE"] == "django.db.backends.postgresql":
    database["ENGINE"] = "houghsite.postgresql"
DATABASES = {"default": {**database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# By the pair: a name alone would let anyone lock a colleague out, and offices share an address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True

SESSION_ENGINE = "houghsite.web.sessions"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

# Uploads stream to the data folder's disk, from where a rename makes them originals.
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "tmp"
DATA_UPLOAD_MAX_NUMBER_FILES = 5000

# docs/administration.md explains these.
LEASE_SECONDS = env.float("HOUGHSITE_LEASE_SECONDS", 20)
SILENCE_SECONDS = env.float("HOUGHSITE_SILENCE_SECONDS", 25)
STALL_SECONDS = env.float("HOUGHSITE_STALL_SECONDS", 300)
SPLIT_MEGABYTES = env.float("HOUGHSITE_SPLIT_MEGABYTES", 2000)

CLUSTERS = {
    name: {
        "workers": env.int(f"HOUGHSITE_{name.upper()}_WORKERS", queue.workers),
        "poll": queue.poll_seconds,
        "recycle": queue.recycle,
    }
    for name, queue in QUEUES.items()
}
Q_CLUSTER = {
    "name": "indexing",
    **CLUSTERS["indexing"],
    "orm": "default",
    "broker_class": "houghsite.processes.broker.Broker",
    # A job watches its own progress, so a long one is never cut off for its length.
    "timeout": 7 * 24 * 3600,
    "retry": 8 * 24 * 3600,
    "queue_limit": 1,
    # Job rows hold the outcome and count the attempts, so a message is never worth keeping.
    "save_limit": -1,
    "ack_failures": True,
    "scheduler": False,
    "ALT_CLUSTERS": CLUSTERS,
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "houghsite.web.rest.IgnoreAccept",
    "DEFAULT_PAGINATION_CLASS": "houghsite.web.rest.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "houghsite.web.rest.explain_error",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "houghsite",
    "DESCRIPTION": "Load footage, draw a box, and get every sighting of what is in it.",
    "VERSION": "1",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "houghsite.web.schema.require_answered_fields",
        "houghsite.web.schema.list_other_statuses",
    ],
    "ENUM_NAME_OVERRIDES": {
        "VideoStatus": "indexing.api.statuses.VIDEO_STATUSES",
        "SearchStatus": "indexing.api.statuses.JOB_STATUSES",
        "ExportStatus": "search.api.exports.serializers.EXPORT_STATUSES",
        "VisitGroup": "indexing.api.visit_serializers.GROUPS",
        "VisitType": "indexing.api.visit_serializers.KINDS",
        "Colour": "indexing.attributes.colour_names.COLOURS",
        "Direction": "indexing.attributes.direction.DIRECTIONS",
        "BrowsingCaveatReason": "search.api.browsing.CAVEATS",
        "VideoKind": "indexing.models.Video.Kind",
        "AdditionKind": "search.models.Addition.Kind",
        "SubjectKind": "search.models.Subject.Kind",
        "SourceState": "search.api.coverage_serializers.STATES",
        "CheckState": "search.api.subjects.serializers.CHECK_STATES",
        "ConflictKind": "search.api.subjects.serializers.CONFLICT_KINDS",
        "ZoneSide": "search.zones.listing.WAYS",
        "ChangeKind": "search.api.changes.CHANGE_KINDS",
        "Verdict": "search.models.Verdict",
        "Outcome": "search.judgements.reviews.OUTCOMES",
        "Ending": "search.api.track_serializers.ENDING_NAMES",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
    },
}
