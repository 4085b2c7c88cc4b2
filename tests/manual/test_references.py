"""What the manual names must exist: pages, headings, files, commands, options and presets.

This is all that a test can say of the sh blocks, which install and build.
"""

import functools
import os
import re
import subprocess
import unittest
from pathlib import Path

from manual import PAGES, blocks, prose

OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z]|(?<![\w-])--[a-z]\b")
SOURCE = re.compile(
    r"(?<![\w/.-])(?:cases|cmake|docs|golden|reference|solvers|tests|tools)/[\w./-]*"
)


@functools.cache
def help_text(*command):
    return subprocess.check_output([os.environ["RLORACLE"], *command, "--help"], text=True)


def commands():
    return re.findall(r"^  ([a-z][\w-]*) ", help_text().partition("Subcommands:")[2], re.M)


@functools.cache
def text_of(*patterns):
    paths = [path for pattern in patterns for path in Path().glob(pattern)]
    return "".join(path.read_text() for path in paths if path.is_file())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page, text):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]*)\)", re.sub(r"`[^`]*`", "", prose(text))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def unknown_in_command(line):
    build = text_of(
        "CMakeLists.txt", "cmake/*", "tools/*/CMakeLists.txt", "tests/**/CMakeLists.txt"
    )
    known_words = [
        (r"--preset[ =]([\w-]+)", '"name": "{}"', text_of("CMakePresets.json")),
        (r"-D(RLORACLE_\w+)", "({} ", build),
        (r"ninja -C \S+ (\w+)", "{}", build.replace("timing_program(", "time_")),
        (r"(?:\.\[|\.\[\w+,)(\w+)(?=[],])", "\n{} = [", text_of("pyproject.toml")),
    ]
    for pattern, form, known in known_words:
        yield from (word for word in re.findall(pattern, line) if form.format(word) not in known)
    if call := re.match(r"(?:rloracle|tools/run) ([a-z][\w-]*)([^|]*)", line):
        if call[1] not in commands():
            yield call[1]
        else:
            yield from set(OPTION.findall(call[2])) - set(OPTION.findall(help_text(call[1])))
    elif script := re.match(r"(tools/\w+)/run ", line):
        yield from set(OPTION.findall(line)) - set(OPTION.findall(text_of(f"{script[1]}/*.py")))


def unknown_names(text):
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(text))]
    lines = "".join(blocks(text, "sh")).replace("\\\n", " ").splitlines()
    for line in spans + [line.partition(" #")[0] for line in lines]:
        yield from (path for path in SOURCE.findall(line) if not Path(path).exists())
        yield from unknown_in_command(line)
    offered = text_of("tools/*/*.py", "tools/*") + "".join(map(help_text, commands()))
    named = OPTION.findall(" ".join(span for span in spans if span.startswith("--")))
    yield from set(named) - set(OPTION.findall(offered))


class References(unittest.TestCase):
    def test_every_page(self):
        for page in PAGES:
            with self.subTest(page):
                text = page.read_text()
                self.assertEqual([*broken_links(page, text), *unknown_names(text)], [])

    def test_the_readme_lists_every_page(self):
        readme = PAGES[0].read_text()
        self.assertEqual([page for page in PAGES[1:] if f"]({page})" not in readme], [])

    def test_every_command_is_shown_running(self):
        shown = "".join(code for page in PAGES for code in blocks(page.read_text(), "console"))
        self.assertIn("solve", commands())
        run = re.findall(r"^\$ rloracle ([\w-]+)", shown, re.M)
        self.assertEqual([name for name in commands() if name not in run], [])

    def test_the_architecture_lists_every_library(self):
        text = Path("docs/architecture.md").read_text()
        lists = [path for path in Path().glob("*/*/CMakeLists.txt") if path.parts[0] != "tests"]
        folders = [path.parent for path in lists if "rloracle_library(" in path.read_text()]
        self.assertEqual([folder for folder in folders if f"`{folder}`" not in text], [])

    def test_a_wrong_page_is_rejected(self):
        for link in ("absent.md", "cases.md#absent", "#absent"):
            self.assertEqual(list(broken_links(Path("docs/files.md"), f"[a]({link})")), [link])
        for line, wrong in {
            "tools/absent": "tools/absent",
            "tools/run absent": "absent",
            "rloracle solve loop --estimator td0": "--estimator",
            "tools/benchmarks/run --absent": "--absent",
            "cmake --preset absent": "absent",
            "cmake -DRLORACLE_ABSENT=ON": "RLORACLE_ABSENT",
            "ninja -C build absent": "absent",
            'pip install ".[absent]"': "absent",
        }.items():
            self.assertEqual(list(unknown_names(f"```sh\n{line}\n```\n")), [wrong])
        self.assertEqual(list(unknown_names("Give `--absent 1`.")), ["--absent"])


if __name__ == "__main__":
    unittest.main()
