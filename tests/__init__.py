import os
import sys

# Or each run, and each process that a test starts, would compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
