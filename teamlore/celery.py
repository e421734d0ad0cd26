import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")

app = Celery("teamlore")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # Otherwise the threads that serve requests would each get a blank app.
