"""Seeds each fault of faults.toml into the current folder's sources. Status 1: one survived."""

import argparse
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import tomllib


@dataclass
class Fault:
    name: str
    file: str
    right: str
    wrong: str
    tests: list[str]


def passes(build: str, test: str) -> bool:
    """A fault that does not compile is an error, not a catch."""
    target = "rloracle" if test.startswith("program_") else f"test_{test}"
    ninja = ["ninja", "-C", build, f"-j{os.cpu_count()}", target]
    built = subprocess.run(ninja, capture_output=True, text=True)
    if built.returncode != 0:
        sys.exit(built.stdout + built.stderr)
    ctest = ["ctest", "--test-dir", build, "--no-tests=error", "--timeout", "300", "-R"]
    return subprocess.run([*ctest, f"^{test}$"], capture_output=True).returncode == 0


def catcher(build: str, fault: Fault) -> str | None:
    path = Path(fault.file)
    source = path.read_text()
    try:
        path.write_text(source.replace(fault.right, fault.wrong))
        return next((test for test in fault.tests if not passes(build, test)), None)
    finally:
        path.write_text(source)


def main() -> None:
    listed = tomllib.loads(Path(__file__).with_name("faults.toml").read_text())
    parser = argparse.ArgumentParser("tools/seeded-faults/run", description=__doc__)
    parser.add_argument("build", help=argparse.SUPPRESS)
    parser.add_argument("--only", action="append", choices=listed, metavar="FAULT")
    arguments = parser.parse_args()
    faults = [Fault(name, **listed[name]) for name in arguments.only or listed]
    for fault in faults:
        if Path(fault.file).read_text().count(fault.right) != 1:
            sys.exit(f"{fault.name}: {fault.file} must hold its right text once; mend faults.toml")
    for test in sorted({test for fault in faults for test in fault.tests}):
        if not passes(arguments.build, test):
            sys.exit(f"{test} fails without a fault")
    caught = 0
    for fault in faults:
        failed = catcher(arguments.build, fault)
        caught += failed is not None
        print(f"{fault.name}: {f'caught by {failed}' if failed else 'SURVIVED'}", flush=True)
    print(f"{caught} of {len(faults)} caught")
    sys.exit(0 if caught == len(faults) else 1)


if __name__ == "__main__":
    main()
