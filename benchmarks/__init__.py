import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As in the service, and before NumPy loads.
