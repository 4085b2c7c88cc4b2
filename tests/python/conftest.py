import json
import os
import subprocess

import pytest


@pytest.fixture
def program():
    """Runs the rloracle command; with --json last, it returns what was printed, parsed."""

    def run(*arguments):
        command = [os.environ["RLORACLE"], *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        return json.loads(result.stdout) if command[-1] == "--json" else result

    return run
