"""Measures rloracle beside its peers. Markdown goes to standard output, progress to the other."""

import argparse
import sys
from collections.abc import Callable

import check_tables
import environment_table
import feature_table
import package_table
import solver_tables
from models import FAMILIES
from processes import RunError
from report import print_machine

# Each prints one table, given the parsed options.
TABLES: dict[str, Callable[[argparse.Namespace], None]] = {
    "exact": solver_tables.exact,
    "eigen": solver_tables.eigen,
    "exact-control": solver_tables.exact_control,
    "digits": solver_tables.digits,
    "from-file": solver_tables.from_file,
    "control": solver_tables.control,
    "memory": solver_tables.memory,
    "sampling": check_tables.sampling,
    "mean-test": check_tables.mean_test,
    "arrays": package_table.arrays,
    "environment": environment_table.environment,
    "features": feature_table.features,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/benchmarks/run", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--families", nargs="+", choices=FAMILIES, help="in place of each row's")
    parser.add_argument("--sizes", nargs="+", type=int, help="in place of each row's, 10 or more")
    parser.add_argument("--timeout", type=float, default=30, help="seconds for a peer's solve")
    parser.add_argument("--only", default="", help="the features whose names contain this")
    options = parser.parse_args()
    if min(options.sizes or [10]) < 10 or options.timeout <= 0:
        parser.error("sizes must be at least 10, and the time-out positive")
    print_machine(with_peers=options.rows != ["features"])
    try:
        for name in options.rows:
            TABLES[name](options)
    except RunError as error:
        print(f"rloracle gave no answer: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
