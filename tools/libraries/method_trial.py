"""One run of a real library against a method's truth, as train_*.py and compare_*.py give them."""

from collections.abc import Callable
from dataclasses import dataclass

import rloracle


@dataclass(frozen=True)
class Trial:
    """`run` does all of the work, and returns the outcome in a few words."""

    subject: str
    check: str
    run: Callable[[], str]
    recorded: str = "pass"


def outcome(report: rloracle.CheckReport) -> str:
    """The verdict, and any cause: "pass" or "fail: truncation-as-termination"."""
    return f"{report.verdict}: {report.cause}" if report.cause else report.verdict
