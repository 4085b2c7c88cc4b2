"""The commands that judge or list: `verify`, `claims`, `update` and `cases`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from . import _core
from ._numbers import Number, read_fraction
from ._options import arguments
from ._printed import Printed
from .errors import InputError
from .model import PathLike

Verdict = Literal["pass", "fail", "inconclusive"]
_VERDICT_OF_STATUS: dict[int, Verdict] = {0: "pass", 1: "fail", 3: "inconclusive"}


class Report(Printed):
    """A verdict with its evidence. It is true only on a pass, and prints as the command does."""

    def __init__(self, report: _core.Report) -> None:
        if report.errors:
            raise InputError("\n".join(report.errors))
        super().__init__(report)
        self.verdict = _VERDICT_OF_STATUS[report.status()]

    def __bool__(self) -> bool:
        return self.verdict == "pass"


def verify(*files: PathLike, threads: int | None = None) -> Report:
    """Proves every number in golden files, without the solver."""
    paths = [os.fspath(file) for file in files]
    return Report(_core.verify(arguments({"FILE": paths}, threads=threads)))


def claims(
    file: PathLike | None = None, *, all: bool = False, threads: int | None = None
) -> Report:
    """Checks the printed figures in a table of claims, or else those of known books.

    `all` lists the built-in claims that agree too. Their misprints do not fail the report.
    """
    named = {} if file is None else {"FILE": [os.fspath(file)]}
    return Report(_core.claims(arguments(named, all=all, threads=threads)))


def update(
    rule: str,
    *,
    value: "Number | None" = None,
    reward: "Number | None" = None,
    gamma: "Number | None" = None,
    next_value: "Number | Iterable[Number] | None" = None,
    terminated: bool = False,
    step_size: "Number | None" = None,
    probabilities: "Iterable[Number] | None" = None,
    taken: int | None = None,
    return_: "Number | None" = None,
    baseline: "Number | None" = None,
    error: "Number | None" = None,
    time: int | None = None,
) -> dict[str, Any]:
    """Works one learning update exactly. `taken` counts from 1, as on the command line.

    Returns each quantity as a Fraction, or as a list of them where it goes by action.
    """
    given = arguments(
        {"RULE": [rule]},
        **dict(value=value, reward=reward, gamma=gamma, next_value=next_value),
        **dict(terminated=terminated, step_size=step_size, probabilities=probabilities),
        **dict(taken=taken, return_=return_, baseline=baseline, error=error, time=time),
    )
    texts = {name: entry["exact"] for name, entry in Report(_core.update(given)).details.items()}
    return {
        name: read_fraction(text) if isinstance(text, str) else list(map(read_fraction, text))
        for name, text in texts.items()
    }


@dataclass(frozen=True)
class Case:
    """A built-in model at its usual settings. `Model(case.name)` builds it."""

    name: str
    description: str
    source: str
    states: int
    actions: int
    #: Each with its usual value, to be changed as in "random-walk:states=19".
    parameters: dict[str, Fraction]
    #: Settings that the source also uses.
    variants: list[str]


def cases() -> list[Case]:
    """Lists the built-in models."""
    return [
        Case(
            **{key: entry[key] for key in ("name", "description", "source", "states", "actions")},
            parameters={name: Fraction(usual) for name, usual in entry["parameters"].items()},
            variants=entry["variants"],
        )
        for entry in Report(_core.cases()).details["cases"]
    ]
