"""Runs the manual's console blocks: a page's commands in order, in an empty folder.

A command must print what the page shows, standard error included. A line of ... stands for any
lines. `$ cat FILE` gives the page a file, and so does a python block that begins with `# FILE.py`.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from manual import PAGES, blocks

COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
PROGRAMS = f'rloracle() {{ "$RLORACLE" "$@"; }}; python3() {{ "{sys.executable}" "$@"; }}'


def matches(shown, printed):
    parts = [r"(?:.*\n)*" if x == "..." else re.escape(x) + r"\n" for x in shown.splitlines()]
    return re.fullmatch("".join(parts), printed) is not None


def run_page(text, folder):
    """Yields each command with what is wrong with it, or None."""
    for code in blocks(text, "python"):
        if name := re.match(r"# ([\w-]+\.py)\n", code):
            (folder / name[1]).write_text(code)
    for command, shown in COMMAND.findall("".join(blocks(text, "console"))):
        given = re.fullmatch(r"cat ([\w.-]+)", command)
        if given and not (folder / given[1]).exists():
            (folder / given[1]).write_text(shown)
        run = subprocess.run(
            ["bash", "-c", f"{PROGRAMS}\n{command}"],
            cwd=folder,
            env=os.environ | {"RLORACLE": os.path.abspath(os.environ["RLORACLE"])},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        # A page must show why a command does not succeed.
        excused = run.returncode in (1, 2, 3) and re.search("FAIL|WRONG|error:|INCONCLUSIVE", shown)
        right = matches(shown, run.stdout) and (run.returncode == 0 or excused)
        yield command, None if right else f"status {run.returncode}, and it prints\n{run.stdout}"


def results(text):
    with tempfile.TemporaryDirectory() as folder:
        return list(run_page(text, Path(folder)))


class Commands(unittest.TestCase):
    def test_every_page(self):
        for page in PAGES:
            text = page.read_text()
            found = results(text)
            with self.subTest(page, rule="every $ line is in a console block"):
                self.assertEqual(len(found), len(re.findall(r"^\s*\$ ", text, re.M)))
            for command, problem in found:
                with self.subTest(page, command=command):
                    if problem:
                        self.fail(problem)

    def test_a_wrong_page_is_rejected(self):
        right = """```console
$ cat m.csv
state,next_state,probability,reward
a,a,1,1
$ rloracle solve m.csv --gamma 0.5 \\
    --show v
...
a      2
```
"""
        self.assertEqual([problem for _, problem in results(right)], [None, None])
        for old, new in [
            ("a      2", "a      3"),
            ("a      2", "a      2\nb      0"),
            ("...\n", ""),
            ("a,a,1,1", "a,a,1,2"),
            ("cat m.csv", "cat other.csv"),
            ("--show v\n...\na      2", "--shown v\n..."),
        ]:
            self.assertIsNotNone(results(right.replace(old, new))[-1][1], new)


if __name__ == "__main__":
    unittest.main()
