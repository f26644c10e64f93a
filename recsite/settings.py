"""The one settings module: driven by the environment and safe by default."""

import logging
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from corsheaders.defaults import default_headers
from csp.constants import NONE, SELF
from django.http.request import split_domain_port
from environs import Env, EnvError, validate
from platformdirs import user_data_path

from recsite.core.api.config import REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: F401
from recsite.environment import (
    check_sqlite,
    check_time_zone,
    kernel_folder,
    make_private_folder,
    oidc_providers,
    open_data_folder,
    read_or_create_secret,
    read_system_proxies,
    url_of,
)

check_sqlite()
read_system_proxies()

env = Env()
PACKAGE_DIR = Path(__file__).resolve().parent
DATA_DIR = open_data_folder(Path(env.str("RECSITE_DATA_DIR", "") or user_data_path("recsite")))
# Numba's own choice is beside the source or in the home folder, and an install may have neither to write to.
KERNEL_DIR = kernel_folder(DATA_DIR, PACKAGE_DIR.parent / "recommender" / "engine")
os.environ.setdefault("NUMBA_CACHE_DIR", str(KERNEL_DIR))

DEBUG = env.bool("RECSITE_DEBUG", False)
SECRET_KEY = env.str("RECSITE_SECRET_KEY", "") or read_or_create_secret(DATA_DIR / "secret_key")

# Where the site is reached

SITE_URL = env.str(
    "RECSITE_URL",
    "",
    validate=validate.Regexp(r"(https?://[^/\s]+/?)?$", error="Give https://HOST, with no path."),
).removesuffix("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("RECSITE_HOSTS", [], subcast=str.strip)]
if SITE_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(SITE_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
HTTPS = SITE_URL.startswith("https:")
# The site speaks plain HTTP, so an https address means that a proxy stands in front of it.
TRUSTED_PROXIES = env.int("RECSITE_PROXIES", int(HTTPS), validate=validate.Range(min=0))
SILENCED_SYSTEM_CHECKS = ["templates.W003"]  # Our i18n tags are meant to take the place of Django’s.
if HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 86400
    # These ask for includeSubDomains and preload, which would bind the owner's other hosts too.
    SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]

INSTALLED_APPS = [
    # First, so that recsite.web.admin can remove their admin pages.
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "recsite.ops",
    "recsite.web",
    "recsite.portability",
    "recsite.accounts",
    "catalog",
    "recommender",
    "django.contrib.admin.apps.SimpleAdminConfig",  # recsite.urls loads its pages, so that workers need not.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "corsheaders",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "recsite.web.health.answer_health_checks",
    "django.middleware.security.SecurityMiddleware",
    "recsite.web.static_files.StaticMiddleware",
    "recsite.web.compression.CompressionMiddleware",
    "django.middleware.http.ConditionalGetMiddleware",
    "csp.middleware.CSPMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "recsite.accounts.middleware.keep_out_of_caches",
    "recsite.accounts.language.use_browsers_language",
    "recsite.core.api.middleware.api_responses",
    "recsite.web.health.DatabaseOutageMiddleware",
    "recsite.web.body_limit.refuse_huge_bodies",
    "recsite.core.presses.repeats.answer_repeats",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "recsite.accounts.language.use_members_language",
    "django.contrib.messages.middleware.MessageMiddleware",
    "recsite.accounts.middleware.PrivateSiteMiddleware",
    "recsite.accounts.middleware.ChildMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "recsite.urls"
WSGI_APPLICATION = "recsite.wsgi.application"
WEB_PROCESSES = env.int(
    "RECSITE_WEB_PROCESSES", min(max(os.cpu_count() or 2, 2), 4), validate=validate.Range(min=1)
)
_LOADERS = ["django.template.loaders.filesystem.Loader", "django.template.loaders.app_directories.Loader"]
_MEMOIZING = "recsite.web.templating.memoizing"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A link to the top-level folder in a checkout, and a copy of it in the wheel.
        "DIRS": [(PACKAGE_DIR / "templates").resolve()],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "loaders": [("recsite.web.templating.loading.Loader", _LOADERS)],
            "libraries": {"i18n": "recsite.web.templating.translating", "static": _MEMOIZING},
            "builtins": [_MEMOIZING],
        },
    }
]
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ko", "한국어")]  # Each under its own name
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 86400
TIME_ZONE = env.str("RECSITE_TIME_ZONE", "UTC", validate=check_time_zone)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "redacted": {
            "()": "recsite.core.logs.RedactingFormatter",
            "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "filters": {"hosts": {"()": "recsite.core.logs.NameTheHostsSetting"}},
    # Standard error, since commands print results. The servers send it to standard output.
    "handlers": {"stream": {"class": "logging.StreamHandler", "formatter": "redacted"}},
    "root": {"handlers": ["stream"], "level": env.log_level("RECSITE_LOG_LEVEL", logging.WARNING)},
    "loggers": {
        "django": {"handlers": [], "level": "INFO"},
        "django.request": {"level": "ERROR"},  # Not every 404.
        "django.security.DisallowedHost": {"filters": ["hosts"]},
        "gunicorn.error": {"level": "NOTSET", "propagate": True},
    },
}

# Storage

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, Any] = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "recsite.sqlite3"}
}
if database_url := env.str("DATABASE_URL", "", validate=url_of("postgres", "postgresql", "sqlite")):
    DATABASES["default"] = dj_database_url.parse(database_url)
_database, _options = DATABASES["default"], DATABASES["default"].get("OPTIONS", {})
if "sqlite" in _database["ENGINE"]:
    # The limit shrinks the log again after an import.
    _pragmas = "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=64000000"
    # A deferred transaction that later writes fails at once if another writer got in first.
    _usual = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": _pragmas}
    _database.update(CONN_MAX_AGE=None, OPTIONS=_usual | _options)
else:
    _database.update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True, OPTIONS={"connect_timeout": 5} | _options)
    # Outside a transaction, a pooler may send a cursor's next fetch to another connection.
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True

REDIS_URL = env.str("REDIS_URL", "", validate=url_of("redis", "rediss"))
CACHES = {
    "default": {
        "BACKEND": "recsite.core.cache.backend.SharedCache",
        "LOCATION": DATA_DIR / "cache.sqlite3",
        "OPTIONS": {"redis_url": REDIS_URL},
    }
}

MEDIA_ROOT = DATA_DIR / "files"  # Model versions and uploads. Never served.
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "recsite.web.static_files.FingerprintedStorage"},
}
if bucket := env.str("RECSITE_S3_BUCKET", ""):
    if not find_spec("boto3"):
        raise EnvError('RECSITE_S3_BUCKET needs the s3 extra: pip install "django-storages[s3]"')
    # Credentials, region and endpoint come from the usual AWS_ variables.
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": bucket, "file_overwrite": False, "max_memory_size": 16 * 2**20},
    }

BACKUP_DAYS = env.int("RECSITE_BACKUP_DAYS", 7, validate=validate.Range(min=0, max=3650))
LONGEST_BACKUP_DAYS = max(BACKUP_DAYS, 30)  # For those before an upgrade, and for the newest.

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# Background work

BROKER_DIR = make_private_folder(DATA_DIR / "broker")
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    if REDIS_URL.startswith("rediss:"):
        # By itself, Celery checks neither the certificate nor the name on it.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    # A request that queues a task must not wait for a Redis that is down.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 3}
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "recsite.core.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(make_private_folder(BROKER_DIR / "queue"))}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_TIMEZONE = TIME_ZONE
# Training has workers of its own, so that nothing a member waits for stands behind it.
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_ROUTES = {
    name: {"queue": "training"}
    for name in (
        "recommender.tasks.train",
        "recommender.tasks.work_on_part",
        "recommender.tasks.check_live_model",
        "catalog.tasks.update_catalogue",
        "catalog.tasks.update_catalogue_on_schedule",
        "recsite.ops.tasks.clean_up",
        "recsite.ops.tasks.back_up",
    )
}
CELERY_BEAT_SCHEDULER = "recsite.ops.scheduler:Scheduler"
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
    for task, seconds in {
        "recommender.tasks.check_schedule": 10,
        "recsite.ops.tasks.clean_up": 86400,
        "recsite.ops.tasks.back_up": 3600,
        "recsite.accounts.tasks.clear_expired": 86400,
        "recsite.portability.tasks.sweep_imports": 30,
        "catalog.tasks.update_sort_keys": 3600,
        "catalog.tasks.update_catalogue_on_schedule": 3600,
    }.items()
}

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["recsite.accounts.signin.MemberBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "recsite.accounts.devices.tokens.RevokeOnPasswordChange"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "home"
SESSION_ENGINE = "recsite.accounts.sessions"
SESSION_COOKIE_AGE = 90 * 86400
PASSWORD_RESET_TIMEOUT = 86400

REQUIRE_SIGN_IN = env.bool("RECSITE_REQUIRE_SIGN_IN", False)
# A site behind sign-in would hide nothing if anyone could sign up.
SIGN_UP: Any = env.str(
    "RECSITE_SIGN_UP",
    "invitation" if REQUIRE_SIGN_IN else "open",
    validate=validate.OneOf(["open", "invitation", "closed"]),
)
SIGN_UPS_AN_HOUR = env.int("RECSITE_SIGN_UPS_AN_HOUR", 20, validate=validate.Range(min=1))
MEMBER_REQUESTS_A_MINUTE = env.int("RECSITE_MEMBER_REQUESTS_A_MINUTE", 1200, validate=validate.Range(min=1))
VISITOR_REQUESTS_A_MINUTE = env.int("RECSITE_VISITOR_REQUESTS_A_MINUTE", 1200, validate=validate.Range(min=1))

EMAIL_HOST = env.str("RECSITE_SMTP_HOST", "")
MAIL_IS_SET_UP = bool(EMAIL_HOST)
if MAIL_IS_SET_UP:
    _security = env.str(
        "RECSITE_SMTP_SECURITY", "starttls", validate=validate.OneOf(["starttls", "tls", "none"])
    )
    EMAIL_USE_TLS, EMAIL_USE_SSL = _security == "starttls", _security == "tls"
    EMAIL_PORT = env.int("RECSITE_SMTP_PORT", {"starttls": 587, "tls": 465, "none": 25}[_security])
    EMAIL_HOST_USER = env.str("RECSITE_SMTP_USER", "")
    EMAIL_HOST_PASSWORD = env.str("RECSITE_SMTP_PASSWORD", "")
    EMAIL_TIMEOUT = 20
    DEFAULT_FROM_EMAIL = env.str("RECSITE_MAIL_FROM")
    if not SITE_URL:  # A link in a mail must not depend on the Host header of a request.
        raise EnvError("Set RECSITE_URL too: links in mail start with it.")

OIDC_URL = env.str("RECSITE_OIDC_URL", "", validate=url_of("https", "http")).removesuffix("/")
OIDC_NAME = env.str("RECSITE_OIDC_NAME", "single sign-on") if OIDC_URL else ""
SOCIALACCOUNT_ADAPTER = "recsite.accounts.oidc.Adapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
if OIDC_URL:
    SOCIALACCOUNT_PROVIDERS = oidc_providers(
        OIDC_URL, env.str("RECSITE_OIDC_CLIENT_ID"), env.str("RECSITE_OIDC_CLIENT_SECRET")
    )

# The catalogue's sources

ONLINE_UPDATES = env.bool("RECSITE_ONLINE_UPDATES", False)
CONTACT = env.str("RECSITE_CONTACT", "")
MOVIELENS_URL = env.str("RECSITE_MOVIELENS_URL", "https://files.grouplens.org/datasets/movielens")
WIKIDATA_URL = env.str("RECSITE_WIKIDATA_URL", "https://query.wikidata.org/sparql")
WIKIPEDIA_URL = env.str("RECSITE_WIKIPEDIA_URL", "https://en.wikipedia.org/w/api.php")
TMDB_URL = env.str("RECSITE_TMDB_URL", "https://api.themoviedb.org/3")
TMDB_TOKEN = env.str("RECSITE_TMDB_TOKEN", "")

# What pages may load

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [
            SELF,
            "data:",
            *(["https://image.tmdb.org", "https://www.themoviedb.org"] if TMDB_TOKEN else []),
        ],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
CORS_ALLOWED_ORIGINS: list[str] = env.list("RECSITE_CORS_ORIGINS", [], subcast=str.strip)
CORS_URLS_REGEX = r"^/api/"
CORS_ALLOW_HEADERS = [*default_headers, "if-none-match"]
CORS_EXPOSE_HEADERS = ["Content-Disposition", "ETag", "Retry-After"]
