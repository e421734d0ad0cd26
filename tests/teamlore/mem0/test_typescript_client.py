import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.mem0_client import QUIET, host_of, typescript


@pytest.mark.skipif(not shutil.which("npm"), reason="It needs Node.")
@pytest.mark.parametrize("ending", ["", "/"])
def test_every_call_works_with_only_our_host_and_key(owner, ending):
    done = subprocess.run(
        ["node", "--input-type=module"],
        input=Path(__file__).with_name("client.mjs").read_text(),
        cwd=typescript(),
        env=os.environ | QUIET | {"HOST": host_of(owner) + ending, "KEY": owner.key},
        capture_output=True,
        text=True,
    )
    assert (done.stderr, done.stdout) == ("", "0 users left\n")
