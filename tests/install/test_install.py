import os
import subprocess
import unittest
from pathlib import Path

from program import ProgramTest

BUILD = Path(os.environ["RLORACLE"]).parent
CONSUMER = Path(__file__).parent / "consumer"


class InstallTest(ProgramTest):
    def run_here(self, *command):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout[-3000:] + result.stderr)
        return result.stdout

    def test_an_installed_build_runs_and_serves_find_package(self):
        prefix = self.folder / "prefix"
        self.run_here("cmake", "--install", BUILD, "--component", "system", "--prefix", prefix)
        self.assertIn("as expected", self.run_here(prefix / "bin/rloracle", "selfcheck"))
        self.run_here("cmake", "-GNinja", "-S", CONSUMER, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_here("ninja")
        self.run_here("./consumer")

    def test_a_consumer_compiles_with_fetch_content(self):
        # The libraries themselves are left out: they would be built a second time.
        sources = f"-DFETCHCONTENT_SOURCE_DIR_RLORACLE={Path.cwd()}"
        self.run_here("cmake", "-GNinja", "-S", CONSUMER, "-DRLORACLE_GIT=unused", sources)
        self.run_here("ninja", "CMakeFiles/consumer.dir/consumer_test.cpp.o")


if __name__ == "__main__":
    unittest.main()
