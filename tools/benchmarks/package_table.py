"""The table that sets the Python package beside the C++ library that it calls."""

from argparse import Namespace

from processes import Contestant, RunError, model_file, time_solve
from race import disagreement
from report import figure, print_row, start_table

DIGITS = 15


def arrays(options: Namespace) -> None:
    columns = ["C++", "Python", "ratio"]
    start_table(
        f"From arrays to v, to {DIGITS} digits",
        ["family", "states", "policy", *columns, *(f"{name}, model built" for name in columns)],
    )
    for family in options.families or ["grid", "garnet", "chain"]:
        for size in options.sizes or [1_000, 100_000]:
            model = model_file(family, size)
            for policy in ("uniform", "optimal"):
                cells = []
                for method in (policy, f"{policy}-built"):
                    native = time_solve(Contestant("arrays", method), model, DIGITS, 0)
                    python = time_solve(Contestant("python", method), model, DIGITS, 0)
                    if difference := disagreement(native.values, python.values, DIGITS):
                        raise RunError(f"Python and C++ on {model.name}: {difference}")
                    cells += [native.seconds, python.seconds, python.seconds / native.seconds]
                print_row([family, f"{len(native.values):,}", policy, *map(figure, cells)])
