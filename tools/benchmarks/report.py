"""Markdown for the benchmarks' tables and the machine they ran on."""

import os
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from processes import HERE


def figure(value: float) -> str:
    """Three significant digits, without an exponent for large values."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def start_table(title: str, columns: list[str]) -> None:
    print(f"\n### {title}\n")
    print_row(columns)
    print("|---" * len(columns) + "|")


def print_machine(with_peers: bool) -> None:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    packages = [line.split("==")[0] for line in (HERE / "requirements.txt").read_text().split()]
    packages = packages if with_peers else ["numpy"]
    print(
        f"{found[1] if found else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory:.0f} GB, {system}. Python {platform.python_version()} with "
        f"{', '.join(f'{name} {version(name)}' for name in packages)}. Times are in seconds."
    )
