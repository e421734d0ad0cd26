"""Running the Node programs that package.json names."""

import subprocess
from pathlib import Path

HERE = Path(__file__).parent
BIN = HERE / "node_modules/.bin"


def run(*command, **options):
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
