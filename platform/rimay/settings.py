"""Every setting, read from the environment. docs/operators.md lists the variables."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from django.conf.locale import LANG_INFO

from rimay.data_folder import own_secret

env = environ.Env()

_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parents[1]

RIMAY_DATA = Path(env.str("RIMAY_DATA", "") or platformdirs.user_data_dir("rimay"))
RIMAY_DATA = RIMAY_DATA.expanduser().resolve()
RIMAY_DATA.mkdir(mode=0o700, parents=True, exist_ok=True)
RIMAY_URL = env.str("RIMAY_URL", "").rstrip("/")
RIMAY_LANGUAGE = env.str("RIMAY_LANGUAGE", "qxp")
RIMAY_MORE_LANGUAGES = env.str("RIMAY_MORE_LANGUAGES", "").lower().replace(",", " ").split()
RIMAY_ASR_MODEL = env.str("RIMAY_ASR_MODEL", "QuechuaBase/xls-r-cpt-qxp-cv26-silver")
RIMAY_SPANISH_MODEL = env.str("RIMAY_SPANISH_MODEL", "openai/whisper-small")
RIMAY_TRANSLATOR = env.str("RIMAY_TRANSLATOR", "facebook/nllb-200-distilled-600M:quy_Latn")
RIMAY_FILM_GB = env.float("RIMAY_FILM_GB", 5)
RIMAY_ALL_FILMS_GB = env.float("RIMAY_ALL_FILMS_GB", 25)
RIMAY_MODEL_CACHE = Path(env.str("RIMAY_MODEL_CACHE", platformdirs.user_cache_dir("rimay")))
RIMAY_METRICS_TOKEN = env.str("RIMAY_METRICS_TOKEN", "")
# A file and not a variable, so that no stray setting can open the demo's sign-in on a real site.
RIMAY_DEMO = (RIMAY_DATA / "demo").is_file()

DEBUG = env.bool("RIMAY_DEBUG", False)
SECRET_KEY = env.str("RIMAY_SECRET_KEY", "") or own_secret(RIMAY_DATA)
_host = urlsplit(RIMAY_URL).hostname or "localhost"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _host]
ALLOWED_HOSTS += [f"{code}.{of}" for code in RIMAY_MORE_LANGUAGES for of in ("localhost", _host)]
CSRF_TRUSTED_ORIGINS = [RIMAY_URL] if RIMAY_URL else []
CSRF_FAILURE_VIEW = "rimay.views.stale_form"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = RIMAY_URL.startswith("https:")
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE
SECURE_REDIRECT_EXEMPT = ["^health/", "^metrics$"]
SECURE_HSTS_SECONDS = 30 * 24 * 3600
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SESSION_COOKIE_AGE = 90 * 24 * 3600
# Cookies ignore ports, so a demo would otherwise sign its user out of a site on the same machine.
SESSION_COOKIE_NAME = "demo_session" if RIMAY_DEMO else "sessionid"
SECURE_CSP = {
    "default-src": ["'self'"],
    "media-src": ["'self'", "blob:"],
    "object-src": ["'none'"],
    "base-uri": ["'none'"],
    "form-action": ["'self'"],
    "frame-ancestors": ["'none'"],
}

INSTALLED_APPS = [
    "rimay",
    "subtitles",
    "asr_worker",
    "campaigns",
    "releases",
    "validation",
    "recordings",
    "community",
    "jobs",
    "allauth",
    "allauth.account",
    "rest_framework",
    "drf_spectacular",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    *(["rimay.metrics.timing"] if RIMAY_METRICS_TOKEN else []),
    "rimay.turns.TurnMiddleware",
    "rimay.middleware.OutageMiddleware",
    "rimay.middleware.CompressMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "community.wording.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "rimay.middleware.BodyLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "rimay.urls"
FORM_RENDERER = "community.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "rimay.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "rimay.views.every_page",
            ],
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_sqlite = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": RIMAY_DATA / "rimay.sqlite3",
    "OPTIONS": {
        # With DEFERRED, a transaction that reads and then writes fails instead of waiting.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
        f" PRAGMA mmap_size={2**30}",
    },
}
DATABASES: dict[str, Any] = {"default": env.db() if env.str("DATABASE_URL", "") else _sqlite}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"] is not _sqlite:
    # Compiling a query takes longer than any of ours, and a list past work_mem is not hashed.
    _postgres = {"connect_timeout": 5, "options": "-c jit=off -c work_mem=64MB"}
    DATABASES["default"]["OPTIONS"] = _postgres | DATABASES["default"].get("OPTIONS", {})
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": RIMAY_DATA / "cache",
        "OPTIONS": {"MAX_ENTRIES": 5000},
    },
    "process": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 5000},
    },
}

MEDIA_ROOT = RIMAY_DATA / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
STATIC_URL = "/static/"
STATIC_ROOT = RIMAY_DATA / "static"
STATIC_ROOT.mkdir(exist_ok=True)
STATICFILES_DIRS = [_assets / "static"]
_s3 = {"BACKEND": "rimay.s3.S3Store", "OPTIONS": {"url": env.str("S3_URL", "")}}
STORAGES = {
    "default": _s3 if env.str("S3_URL", "") else {"BACKEND": "rimay.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "rimay.storage.StaticStorage"},
}

AUTH_USER_MODEL = "community.Account"
AUTHENTICATION_BACKENDS = ["community.sessions.Backend"]
SESSION_ENGINE = "community.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "community.adapter.Adapter"
ACCOUNT_SIGNUP_REDIRECT_URL = "consent"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "email"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_FORMS = {
    "signup": "community.account_forms.SignupForm",
    "login": "community.account_forms.LoginForm",
}
ALLAUTH_TRUSTED_PROXY_COUNT = int(RIMAY_URL.startswith("https:"))
# A classroom of 60 shares one address.
ACCOUNT_RATE_LIMITS = {
    "signup": "180/m/ip,2000/d/ip",
    "login": "300/m/ip",
    "login_failed": "120/m/ip,8/5m/key",
}

RIMAY_SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
_mail = env.email_url_config(env.str("EMAIL_URL", "") or "smtp://")
_smtp = {"host": "HOST", "port": "PORT", "username": "HOST_USER", "password": "HOST_PASSWORD"}
_smtp |= {"use_tls": "USE_TLS", "use_ssl": "USE_SSL"}
_smtp = {option: _mail.get(f"EMAIL_{name}") for option, name in _smtp.items()}
_no_mailer = {"BACKEND": "django.core.mail.backends.dummy.EmailBackend"}
MAILERS = {"default": {"OPTIONS": _smtp | {"timeout": 20}} if RIMAY_SENDS_EMAIL else _no_mailer}
# A site needs no e-mail: coordinators give out new passwords.
SILENCED_SYSTEM_CHECKS = [] if RIMAY_SENDS_EMAIL else ["mail.E001"]
DEFAULT_FROM_EMAIL = env.str("RIMAY_FROM_EMAIL", f"rimay@{_host}")
SERVER_EMAIL, EMAIL_SUBJECT_PREFIX = DEFAULT_FROM_EMAIL, "Rimay: "
ADMINS = [each.strip() for each in env.list("RIMAY_OPERATOR_EMAIL", default=[])]

LANGUAGE_CODE = "es"
LANGUAGES = [("qxp", "Qhichwa"), ("es", "Español"), ("en", "English")]
LANG_INFO["qxp"] = {"bidi": False, "code": "qxp", "name": "Puno Quechua", "name_local": "Qhichwa"}
FORMAT_MODULE_PATH = "rimay.formats"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
# Speakers' corrections, and then what Rimay ships.
LOCALE_PATHS = [RIMAY_DATA / "locale", _assets / "locale"]
TIME_ZONE = env.str("RIMAY_TIME_ZONE", "America/Lima")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.SessionAuthentication",
        "community.tokens.Bearer",
    ],
    "DEFAULT_THROTTLE_CLASSES": ["community.limits.Throttle"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "community.api.explain",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Rimay",
    "DESCRIPTION": "Record, listen, transcribe and download. An error has a `code` and a `detail`.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "PromptKindEnum": "recordings.models.Kind",
        "TranscriptKindEnum": "validation.models.Transcript.Kind",
        "ReportReasonEnum": "validation.models.Reason",
    },
}

RIMAY_BROKER_FILE = None if env.str("REDIS_URL", "") else RIMAY_DATA / "broker.sqlite3"
CELERY_BROKER_URL = env.str("REDIS_URL", "") or f"sqla+sqlite:///{RIMAY_BROKER_FILE}"
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
if not RIMAY_BROKER_FILE:
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 2}
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"socket_timeout": 10, "socket_keepalive": True}
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_TASK_ROUTES = {"asr.tidy": {"queue": "training"}}
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TIMEZONE = TIME_ZONE
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": 10 * seconds}}
    for task, seconds in {
        "asr.find_work": 2,
        "asr.find_long_recordings": 5,
        "asr.tidy": 60,
        "jobs.sweep": 15,
        "releases.find_work": 15,
        "rimay.clean": 600,
        "rimay.watch": 3600,
        "subtitles.tidy": 60,
    }.items()
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"class": "rimay.logs.Formatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": env.str("RIMAY_LOG_LEVEL", "WARNING")},
    "loggers": {"django": {"handlers": []}, "django.request": {"level": "ERROR"}},
}
