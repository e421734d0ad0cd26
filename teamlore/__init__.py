from importlib.metadata import version

from teamlore.celery import app as celery_app

__all__ = ["__version__", "celery_app"]
__version__ = version("teamlore")
