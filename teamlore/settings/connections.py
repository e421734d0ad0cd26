"""How many seconds Postgres may take, and what Redis must prove."""

import ssl

from teamlore.settings.service import REDIS_URL, env

STATEMENT_TIMEOUT = env.number("TEAMLORE_STATEMENT_TIMEOUT", 60)
LOCK_TIMEOUT = env.number("TEAMLORE_LOCK_TIMEOUT", 10)

# Given no options, Celery would accept any certificate. Those in the URL take the place of these.
CELERY_BROKER_USE_SSL = REDIS_URL.startswith("rediss:") and {
    "ssl_cert_reqs": ssl.CERT_REQUIRED,
    "ssl_check_hostname": True,
}
