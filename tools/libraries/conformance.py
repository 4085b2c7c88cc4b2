"""Checks the formulas and the training loops of real RL libraries, and prints Markdown tables.

The status is 1 if a result is not the one that its adapter records.
"""

import argparse
import importlib
import importlib.metadata
import sys
import time
import warnings
from pathlib import Path

import rloracle
from adapter import Check, Precision
from method_trial import Trial

#: Each distribution's adapter.
ADAPTERS = {
    "stable-baselines3": "adapt_sb3",
    "rlax": "adapt_rlax",
    "torchrl": "adapt_torchrl",
    "tianshou": "adapt_tianshou",
}
#: The modules that run whole methods.
TRIALS = [
    path.stem
    for pattern in ("train_*.py", "compare_*.py")
    for path in sorted(Path(__file__).parent.glob(pattern))
]


def judge(check: Check, precision: Precision, seed: int) -> tuple[str, rloracle.Report]:
    """A convention counts only if the code fails without it, and passes once it is declared."""

    def run(conventions: list[str]) -> rloracle.Report:
        return rloracle.check_function(
            check.rule,
            check.function,
            conventions=conventions,
            fixed=check.fixed,
            outputs=check.outputs,
            precision=precision,
            integers=False,
            seed=seed,
        )

    report = run([])
    if report:
        return "conforms", report
    names = [entry["name"] for entry in report.details["explanation"]]
    if names and all(entry["convention"] for entry in report.details["explanation"]) and run(names):
        return f"follows {', '.join(names)}", report
    failure = report.details["failure"]
    symptom = failure.get("message", "wrong values").partition(":")[0]
    return f"differs: {', '.join(names) or symptom}", report


def print_row(check: Check, seed: int, verbose: bool) -> bool:
    """Returns whether the result is the recorded one."""
    judged = [judge(check, precision, seed) for precision in check.precisions]
    results = [result for result, _ in judged]
    labelled = [f"{name} {result}" for name, result in zip(check.precisions, results, strict=True)]
    outcome = results[0] if len(set(results)) == 1 else "; ".join(labelled)
    limits = [f"{name} = {value:g}" for name, value in check.fixed.items()]
    limits += [f"only {' and '.join(check.outputs)}"] if check.outputs else []
    limits += [check.limit] if check.limit else []
    bits = ", ".join(precision.removeprefix("float") for precision in check.precisions)
    cells = [f"`{check.rule}`", check.subject, ", ".join(limits), bits, outcome]
    print(f"| {' | '.join(cells)} |", flush=True)
    if outcome != check.recorded:
        print(f"The adapter records: {check.recorded}", file=sys.stderr)
    if outcome != check.recorded or verbose:
        print(*(report for _, report in judged), sep="\n", file=sys.stderr)
    return outcome == check.recorded


def print_trial(trial: Trial) -> bool:
    """Returns whether the result is the recorded one."""
    start = time.perf_counter()
    result = trial.run()
    seconds = time.perf_counter() - start
    print(f"| {trial.subject} | {trial.check} | {result} | {seconds:.1f} |", flush=True)
    if result != trial.recorded:
        print(f"The trial records: {trial.recorded}", file=sys.stderr)
    return result == trial.recorded


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/libraries/run", description=__doc__)
    parser.add_argument("--library", action="append", choices=ADAPTERS, help="only this library")
    parser.add_argument("--rule", action="append", help="only this rule")
    parser.add_argument("--trials", action="append", choices=TRIALS, help="only these trials")
    parser.add_argument("--seed", type=int, default=0, help="other vectors than the standard ones")
    parser.add_argument("--verbose", action="store_true", help="every report, on standard error")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", ".*rounded probabilities", rloracle.Notice)

    chosen = {
        library: [
            check
            for check in importlib.import_module(ADAPTERS[library]).CHECKS
            if not options.rule or check.rule in options.rule
        ]
        for library in options.library or (() if options.trials else ADAPTERS)
    }
    checked = {check.rule for checks in chosen.values() for check in checks}
    if missing := set(options.rule or ()) - checked:
        parser.error(f"no adapter checks {min(missing)!r}; docs/libraries.md lists their rules")

    as_recorded = []
    for library, checks in chosen.items():
        print(f"### {library} {importlib.metadata.version(library)}\n")
        print("| Rule | Code | Limits | Float bits | Result |\n|---|---|---|---|---|")
        as_recorded += [print_row(check, options.seed, options.verbose) for check in checks]
        print()
    modules = options.trials or ([] if options.library or options.rule else TRIALS)
    if modules:
        print("### Whole methods\n\n| Code | Check | Result | Seconds |\n|---|---|---|---|")
    for name in modules:
        as_recorded += [print_trial(trial) for trial in importlib.import_module(name).trials()]
    print(f"{sum(as_recorded)} of {len(as_recorded)} results are as recorded.", file=sys.stderr)
    return 0 if all(as_recorded) else 1


if __name__ == "__main__":
    sys.exit(main())
