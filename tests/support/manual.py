"""Reads the manual's pages for the tests that run and check them."""

import re
from pathlib import Path

PAGES = [Path("README.md"), Path("CHANGELOG.md"), *sorted(Path("docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```\n", re.M | re.S)


def blocks(text, language):
    return [code for named, code in FENCED.findall(text) if named == language]


def prose(text):
    return FENCED.sub("", text)
