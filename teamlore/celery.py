import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")
# Django's checks would load every view into a process that serves none.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("teamlore")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # Otherwise the threads that serve requests would each get a blank app.


@signals.setup_logging.connect
def _keep_our_logging(**_: object) -> None:
    """With a receiver here, Celery adds no handlers of its own, whose lines could quote text."""
