"""Runs the manual's python blocks: a page's blocks in order, in one namespace and an empty folder.

A block with >>> must print what it shows. Functions named test_* are called too. The page's
commands with --out run first, to write the files that its blocks read.
"""

import doctest
import re
import shlex
import sys
import types
from pathlib import Path

import pytest
import rloracle

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(?:python|pycon)\n(.*?)^```", re.M | re.S)
WRITER = re.compile(r"^\$ rloracle ([^|<>\n]* --out [\w.-]+)$", re.M)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_page(text, name, namespace):
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(1))
        if block[1].startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(block[1], namespace, name, name, line)
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
            assert runner.run(session, clear_globs=False).failed == 0
            namespace.update(session.globs)
        else:
            exec(compile("\n" * line + block[1], name, "exec"), namespace)
    for key, test in list(namespace.items()):
        if key.startswith("test_") and callable(test):
            test()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_a_page(page, tmp_path, monkeypatch, program):
    module = types.ModuleType("manual_page")  # importable, so that its functions can be pickled
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    for command in WRITER.findall(page.read_text()):
        program(*shlex.split(command))
    run_page(page.read_text(), str(page), vars(module))


@pytest.mark.parametrize("code", ["assert 0", ">>> 1 + 1\n3", "def test_it():\n    assert 0"])
def test_a_wrong_example_is_caught(code):
    with pytest.raises(AssertionError):
        run_page(f"```python\n{code}\n```\n", "page", {})


def test_the_packages_own_example():
    results = doctest.testmod(rloracle)
    assert results.attempted > 0 and results.failed == 0
