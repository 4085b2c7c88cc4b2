"""What the checks return."""

import sys
from dataclasses import dataclass
from typing import Any, cast

from . import _core
from ._feedback import Feedback
from .reports import Report


def _field(owner: object, name: str) -> Any:
    details = vars(owner).get("details", {})
    if name not in details:
        raise AttributeError(f"there is no field {name!r}; choose from {', '.join(details)}")
    return details[name]


class CheckReport(Report):
    """A check's verdict. It is true only on a pass, and the fields of its JSON are attributes."""

    @classmethod
    def _of(cls, report: _core.Report) -> "CheckReport":
        result = cast(CheckReport, super()._of(report))
        if result.verdict == "inconclusive":
            Feedback.notice(result.text.partition("\n")[0])
        return result

    @property
    def cause(self) -> str | None:
        """After FAIL, the one known fault that the evidence is consistent with, if there is one."""
        return self.details.get("cause")

    def __getattr__(self, name: str) -> Any:
        return _field(self, name)

    def __repr__(self) -> str:
        # pytest cuts the repr in a failed assertion to one short line, but shows output in full.
        for_pytest = sys._getframe(1).f_globals.get("__name__", "").startswith("_pytest.")
        if for_pytest and not self and "_shown" not in vars(self):
            vars(self)["_shown"] = True
            print(self.text)
        return self.text

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Listing:
    """What `plan` or `episodes` lists. The fields of its JSON are attributes."""

    text: str
    details: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        return _field(self, name)

    def __repr__(self) -> str:
        return self.text
