"""Runs one contestant on one model, in a process of its own."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import models

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
WORK = BUILD / "benchmarks"
DISCOUNT = "0.99"
SEED = 1
# For reading a model and checking an answer, beyond the limit on the solve itself.
GRACE_SECONDS = 300

# The peers get one thread, and the BLAS kernels that suit the processor.
ENVIRONMENT = {name: text for name, text in os.environ.items() if not name.startswith("OPENBLAS_")}
ENVIRONMENT |= {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


class RunError(Exception):
    """A process ended without an answer."""


class TimeLimitError(RunError):
    """The solve passed its limit."""


@dataclass(frozen=True)
class Contestant:
    """`name` in lower case names a script peers/time_*.py, or else a program programs/time_*."""

    name: str
    method: str

    def __str__(self) -> str:
        return f"{self.name} {self.method}"


@dataclass
class Timing:
    seconds: float
    values: list[str] = field(repr=False)


def model_file(family: str, size: int, seed: int = SEED) -> Path:
    """Written once for each version of the generator."""
    version = hashlib.sha256(Path(models.__file__).read_bytes()).hexdigest()[:8]
    path = WORK / "models" / f"{family}-{size}-{seed}-{version}.csv"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        with partial.open("w") as file:
            models.write_model(file, family, size, seed)
        partial.rename(path)
    return path


def run(command: list[object], limit: float) -> subprocess.CompletedProcess[str]:
    try:
        result = subprocess.run(
            [str(word) for word in command],
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            timeout=limit + GRACE_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise RunError(f"no answer in {error.timeout:.0f} s") from error
    if result.returncode == -signal.SIGALRM:
        raise TimeLimitError(f"stopped after {limit:.3g} s")
    if result.returncode != 0:
        raise RunError((result.stderr.strip() or f"status {result.returncode}").splitlines()[-1])
    return result


def time_solve(who: Contestant, model: Path, digits: int, limit: float, threads: int = 1) -> Timing:
    program = f"time_{who.name.lower()}"
    script = HERE / "peers" / f"{program}.py"
    start: list[object] = [sys.executable, script] if script.exists() else [WORK / program]
    output = run([*start, who.method, model, digits, threads, DISCOUNT, limit], limit).stdout
    # Some peers log to standard output before the answer.
    return Timing(**json.loads(output[output.rindex("{") :]))


def time_command(arguments: list[object], threads: int = 1) -> tuple[float, float]:
    """The best wall time of up to three runs of rloracle, and its peak memory in bytes."""
    command = ["time", "--format=%M", BUILD / "rloracle", *arguments, "--threads", threads]
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        start = time.perf_counter()
        result = run(command, 0)
        times.append(time.perf_counter() - start)
    return min(times), 1024 * float(result.stderr.split()[-1])
