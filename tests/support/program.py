"""Runs the built program for the tests that use it from outside."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.set_int_max_str_digits(0)
SECONDS = int(os.environ.get("RLORACLE_TEST_SECONDS", 120))  # the sanitizers need longer


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        path = self.folder / name
        path.write_bytes(text.encode())
        return path

    def run_program(self, *arguments, status=0):
        command = [os.environ["RLORACLE"], *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS)
        self.assertEqual(result.returncode, status, result.stdout[-2000:] + result.stderr)
        return result

    def run_json(self, *arguments, status=0):
        return json.loads(self.run_program(*arguments, "--json", status=status).stdout)
