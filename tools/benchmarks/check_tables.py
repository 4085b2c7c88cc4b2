"""The tables that time sampling and the mean test beside the usual Python."""

import json
import subprocess
import time
from argparse import Namespace
from collections.abc import Callable
from typing import Any, TypeVar

import gymnasium
import numpy as np
from numpy.typing import NDArray
from processes import BUILD, WORK, RunError, run, time_command
from report import figure, print_row, start_table
from scipy.special import logsumexp

Result = TypeVar("Result")
Rows = NDArray[np.float64]

STEPS, OUR_RUNS, THEIR_RUNS = 500, 80_000, 200
TOLERANCE = 0.05


def time_ours(*arguments: object) -> Any:
    return json.loads(run([WORK / "time_checks", *arguments], 0).stdout)


def time_theirs(work: Callable[[], Result]) -> tuple[float, Result]:
    """The least CPU time of three."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def gymnasium_td0() -> list[list[float]]:
    """The table is a list and the actions are drawn in advance, which is the quick way."""
    environment, tables = gymnasium.make("FrozenLake-v1"), []
    for seed in range(THEIR_RUNS):
        v, (state, _) = [0.0] * 16, environment.reset(seed=seed)
        for action in np.random.default_rng([seed, 1]).integers(4, size=STEPS).tolist():
            following, reward, terminated, truncated, _ = environment.step(action)
            v[state] += 0.1 * (
                float(reward) + (0 if terminated else 0.99 * v[following]) - v[state]
            )
            state = environment.reset()[0] if terminated or truncated else following
        tables.append(v)
    return tables


def require_no_failure(tables: list[list[float]]) -> None:
    """Gymnasium's tables must fit the moments of the learner that we timed."""
    text = "\n".join(",".join(map(str, row)) for row in [range(16), *tables])
    settings = ["--gamma", "0.99", "--steps", str(STEPS), "--time-limit", "100"]
    command = [
        str(BUILD / "rloracle"),
        "check",
        "frozenlake-4x4",
        "-",
        "--estimator",
        "td0",
        *settings,
    ]
    result = subprocess.run(command, input=text, text=True, capture_output=True)
    if result.returncode not in (0, 3):
        raise RunError(result.stdout + result.stderr)


def sampling(_: Namespace) -> None:
    seconds, tables = time_theirs(gymnasium_td0)
    require_no_failure(tables)
    theirs = THEIR_RUNS * STEPS / seconds
    columns = [
        "program",
        "threads",
        "steps a second",
        "ratio",
        "ratio per CPU second",
        "same tables",
    ]
    start_table("Sampled TD(0) on FrozenLake 4x4", columns)
    print_row(["Gymnasium loop", 1, figure(theirs), 1, 1, ""])
    timings = {threads: time_ours("td0", OUR_RUNS, STEPS, threads) for threads in (1, 2)}
    for threads, timing in timings.items():
        speed, per_core = (OUR_RUNS * STEPS / timing[clock] for clock in ("seconds", "cpu"))
        same = "yes" if timing["result"] == timings[1]["result"] else "NO"
        print_row(
            ["rloracle", threads, *map(figure, (speed, speed / theirs, per_core / theirs)), same]
        )


def numpy_mean_test(rows: Rows) -> list[float]:
    """ln F and ln P for mean 0 and deviation 1, in place and on blocks that fit the cache."""
    stakes = np.outer([1, -1], 2.0 ** (1 - np.arange(16))).reshape(32, 1, 1)
    bet = TOLERANCE / (2 * (1 + TOLERANCE**2))
    clip = TOLERANCE + 7 / (8 * bet)
    against, in_favour = np.zeros((32, rows.shape[1])), np.zeros((2, rows.shape[1]))
    size = 2048 // rows.shape[1]
    for first in range(0, len(rows), size):
        block = np.ascontiguousarray(rows[first : first + size].T)
        factors = stakes * block
        factors += 1
        against += np.log(np.maximum(factors, 0.125, out=factors), out=factors).sum(axis=2)
        clipped = np.clip(block, -clip, clip)
        in_favour += np.log(1 + bet * (TOLERANCE + np.array([clipped, -clipped]))).sum(axis=2)
    against -= len(rows) * np.log1p(2 / 7 * stakes[:, 0] ** 2)
    return [float(logsumexp(against) - np.log(against.size)), float(in_favour.min())]


def mean_test(_: Namespace) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    path = WORK / "rows.bin"
    start_table("The mean test, in CPU time", ["rows", "columns", "rloracle", "NumPy", "ratio"])
    for count, width in [(2_000_000, 1), (500_000, 6), (50_000, 44)]:
        rows = np.random.default_rng(1).standard_normal((count, width))
        rows.tofile(path)
        ours = time_ours("mean-test", path, width)
        seconds, evidence = time_theirs(lambda: numpy_mean_test(rows))  # noqa: B023
        if not np.allclose(evidence, ours["result"], rtol=1e-6):
            raise RunError(f"ln F and ln P are {ours['result']}, and {evidence} in NumPy")
        print_row(
            [f"{count:,}", width, *map(figure, (ours["cpu"], seconds, seconds / ours["cpu"]))]
        )
    path.unlink()

    path = WORK / "rows.csv"
    start_table(
        "`check` from CSV, with the test of every known fault",
        ["rows of 6 columns", "seconds", "peak MB"],
    )
    for count in (100_000, 1_000_000, 4_000_000):
        estimator = ["--estimator", "q-learning-error"]
        run([BUILD / "rloracle", "sample", "probe", *estimator, "--rows", count, "--out", path], 0)
        seconds, memory = time_command(["check", "probe", path, *estimator])
        print_row([f"{count:,}", figure(seconds), figure(memory / 1e6)])
    path.unlink()
