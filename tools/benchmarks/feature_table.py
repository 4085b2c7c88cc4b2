"""The table of every feature's cost, and of how that grows, by the command line and by Python."""

import resource
import shutil
import subprocess
import sys
from argparse import Namespace
from typing import NamedTuple

from features import FEATURES, SCRATCH, Feature, Inputs
from processes import BUILD, ENVIRONMENT, HERE, RunError
from report import figure, print_row, start_table


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(command: list[str]) -> tuple[Cost, list[str]]:
    """The process's cost and the words of its standard error. Any verdict counts as an answer."""
    before = _children_seconds()
    result = subprocess.run(
        ["time", "--quiet", "--format=%M", *command],
        env=ENVIRONMENT,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if result.returncode not in (0, 1, 3) or "Traceback" in result.stderr:
        raise RunError(f"{' '.join(command)[:300]}: {result.stderr.strip()}")
    *words, kilobytes = result.stderr.split()
    return Cost(_children_seconds() - before, float(kilobytes) * 1024 / 1e6), words


def _command(words: list[str]) -> Cost:
    """The least of up to three runs."""
    costs: list[Cost] = []
    while len(costs) < 3 and sum(cost.seconds for cost in costs) < 0.1:
        costs.append(_run([str(BUILD / "rloracle"), *words, "--threads", "1"])[0])
    return min(costs)


def _call(function: str, words: list[str]) -> Cost:
    cost, printed = _run([sys.executable, str(HERE / "time_call.py"), function, *words[1:]])
    return Cost(float(printed[-1]), cost.megabytes)


def _cells(costs: list[Cost]) -> list[str]:
    if not costs:
        return [""] * 4
    tiny, middle, large = costs
    growth = f"{large.seconds / middle.seconds:.1f}×"
    return [*map(figure, (1000 * tiny.seconds, large.seconds)), growth, f"{large.megabytes:.0f}"]


def _measure(feature: Feature) -> list[str]:
    commands, calls = [], []
    for size in (feature.tiny, feature.large // 10, feature.large):
        inputs = Inputs(size)
        if feature.before:
            _run([str(BUILD / "rloracle"), *inputs.words(feature.before)])
        words = inputs.words(feature.command)
        commands.append(_command(words))
        if feature.function != "":
            calls.append(_call(feature.function or words[0], words))
    memory_growth = f"{commands[2].megabytes / commands[1].megabytes:.1f}×"
    return [*_cells(commands), memory_growth, *_cells(calls)]


def features(options: Namespace) -> None:
    columns = ["tiny, ms", "large, s", "growth", "peak MB"]
    start_table(
        "Every feature, in CPU time on one thread",
        ["Feature", "Tiny", "Large", *columns, "growth", *(f"Python: {name}" for name in columns)],
    )
    SCRATCH.mkdir(parents=True, exist_ok=True)
    for feature in FEATURES:
        if options.only in feature.name:
            sizes = [feature.tiny, f"{feature.large:,} {feature.unit}"]
            print_row([feature.name, *sizes, *_measure(feature)])
    shutil.rmtree(SCRATCH)
