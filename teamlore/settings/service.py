"""What the processes run on: the address, the models, Postgres, Redis and logs."""

from pathlib import Path
from urllib.parse import urlsplit

from teamlore.environment import Environment
from teamlore.local.directory import DataDirectory

DATA_DIR = DataDirectory.configured()
env = Environment(DATA_DIR)

SECRET_KEY = env.text("TEAMLORE_SECRET_KEY")
DEBUG = False

PUBLIC_URL = env.origin("TEAMLORE_PUBLIC_URL", "http://127.0.0.1:8000")
_host = urlsplit(PUBLIC_URL).hostname or ""
ALLOWED_HOSTS = [f"[{_host}]" if ":" in _host else _host, "127.0.0.1", "localhost", "[::1]"]

EMBEDDING_MODEL = env.text("TEAMLORE_EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")
MODEL_DIR = Path(env.text("TEAMLORE_MODEL_DIR", str(DATA_DIR.models)))

LLM_BASE_URL = env.url("TEAMLORE_LLM_BASE_URL", "https", "http")
LLM_API_KEY = env.text("TEAMLORE_LLM_API_KEY", "none")
LLM_MODEL = env.text("TEAMLORE_LLM_MODEL")
LLM_TIMEOUT = env.number("TEAMLORE_LLM_TIMEOUT", 60)
LLM_MAX_REPLY_TOKENS = env.number("TEAMLORE_LLM_MAX_REPLY_TOKENS", 4000)
LLM_REASONING_EFFORT = env.choice(
    "TEAMLORE_LLM_REASONING_EFFORT", "default", "none", "minimal", "low", "medium", "high"
)
LLM_TOKENS_PER_DAY = env.number("TEAMLORE_LLM_TOKENS_PER_DAY", 1_000_000)

WEBHOOK_NETWORKS = env.networks("TEAMLORE_WEBHOOK_NETWORKS")

WEB_THREADS = env.number("TEAMLORE_WEB_THREADS", 8)
WEB_QUEUE = env.number("TEAMLORE_WEB_QUEUE", 128)
# Holds the longest ingest, even if a client escapes every character of it.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024
IMPORT_MAX_BYTES = 256 * 1024 * 1024

USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

_database = env.database("DATABASE_URL", default=DATA_DIR.database_url)
_pool = {
    "min_size": 1,
    "max_size": max(WEB_THREADS, 8) + 2,
    # Start again every two seconds, where the pool's own pauses would grow to minutes.
    "reconnect_timeout": 2,
    "reconnect_failed": lambda pool: pool.check(),
}
PREPARED_STATEMENTS = env.choice("TEAMLORE_PREPARED_STATEMENTS", "auto", "on", "off")
BACKUP_DATABASE_URL = env.database_url("TEAMLORE_BACKUP_DATABASE_URL")
DATABASES = {
    "default": _database
    | {
        "ENGINE": "teamlore.postgres",
        "CONN_MAX_AGE": 0,
        "DISABLE_SERVER_SIDE_CURSORS": True,  # PgBouncer's transaction mode has none.
        "OPTIONS": {
            "connect_timeout": 5,
            # After a failover the old server may never answer, nor hang up.
            "keepalives_idle": 10,
            "keepalives_interval": 5,
            "tcp_user_timeout": 30_000,
            "prepare_threshold": 5,  # Only `accounts.base.sql` prepares, not Django's cursors.
            # With no database configured, a pool would only wait where a plain connection fails.
            "pool": _pool if env.text("DATABASE_URL") else False,
            **_database.get("OPTIONS", {}),
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.url("REDIS_URL", "redis", "rediss", "unix", default=DATA_DIR.redis_url)
CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://", 1)
# A request must not wait for Redis: whatever it could not announce, a sweep finds.
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "max_retries": 0,
    "socket_connect_timeout": 1,
    "socket_timeout": 2,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_PREFETCH_COUNT_REDUCTION = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # None is acknowledged late.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # Every task is safe to run early, so no file.
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": max(seconds, 30)}}
    for task, seconds in {
        "ingest.tasks.run_jobs": 3,
        "ingest.tasks.link_memories": 3,
        "ingest.tasks.index_sources": 10,
        "ingest.tasks.schedule_maintenance": 60,
        "accounts.tasks.store_request_counts": 60,
        "accounts.tasks.send_mail": 10,
        "memory.tasks.deliver_webhooks": 3,
        "memory.tasks.write_weekly_mail": 600,
        "accounts.tasks.prune_credentials": 3600,
        "memory.tasks.apply_embedding_model": 10,
        "memory.tasks.tend_vector_index": 3600,
    }.items()
}

LOG_FORMAT = env.choice("TEAMLORE_LOG_FORMAT", "json", "plain")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"()": "teamlore.ops.logs.JsonFormatter"},
        "plain": {"()": "teamlore.ops.logs.PlainFormatter"},
    },
    "filters": {"exceptions": {"()": "teamlore.ops.logs.OnlyExceptions"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["exceptions"]},  # It would call each 503 an error.
        "teamlore.requests": {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"},
        "mcp": {"level": "CRITICAL"},  # It logs the requests that it rejects, text and all.
        **{app: {"level": "INFO"} for app in ("teamlore", "ingest", "memory", "accounts")},
    },
}
