import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from manual import PAGES, blocks
from program import ProgramTest

BUILD = Path(os.environ["RLORACLE"]).parent
CONSUMER = Path(__file__).parent / "consumer"
INCLUDE = re.compile(r"^#include .*\n", re.M)


def manual_code():
    """The manual's C++, a namespace for each page. Loose statements are put in a function."""
    includes, body = {"#include <iostream>\n"}, ""
    for number, page in enumerate(PAGES):
        body += f"namespace page_{number} {{  // {page}\n"
        for place, code in enumerate(blocks(page.read_text(), "cpp")):
            includes.update(INCLUDE.findall(code))
            code = INCLUDE.sub("", code).replace("int main()", "void program()")
            body += code if code.endswith("\n}\n") else f"void block_{place}() {{\n{code}}}\n"
        body += "}\n"
    return "".join(sorted(includes)) + body


class InstallTest(ProgramTest):
    def run_here(self, *command):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout[-3000:] + result.stderr)
        return result.stdout

    def test_an_installed_build_runs_and_serves_find_package_and_the_manuals_code(self):
        prefix = self.folder / "prefix"
        self.run_here("cmake", "--install", BUILD, "--component", "system", "--prefix", prefix)
        self.assertIn("as expected", self.run_here(prefix / "bin/rloracle", "selfcheck"))
        project = shutil.copytree(CONSUMER, self.folder / "project")
        with open(project / "consumer_test.cpp", "a", encoding="utf-8") as source:
            source.write(manual_code())
        self.run_here("cmake", "-GNinja", "-S", project, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_here("ninja")
        self.assertIn("my_q_learning_is_right", self.run_here("./consumer", "--log_level=all"))

    def test_a_consumer_compiles_with_fetch_content(self):
        # The libraries themselves are left out: they would be built a second time.
        sources = f"-DFETCHCONTENT_SOURCE_DIR_RLORACLE={Path.cwd()}"
        self.run_here("cmake", "-GNinja", "-S", CONSUMER, "-DRLORACLE_GIT=unused", sources)
        self.run_here("ninja", "CMakeFiles/consumer.dir/consumer_test.cpp.o")


if __name__ == "__main__":
    unittest.main()
