"""What the checks return."""

import sys
from typing import Any

from . import _core
from ._feedback import Feedback
from ._printed import Printed
from .reports import Report


class CheckReport(Report):
    """A check's verdict. It is true only on a pass, and the fields of its JSON are attributes."""

    def __init__(self, report: _core.Report) -> None:
        super().__init__(report)
        if self.verdict == "inconclusive":
            Feedback.notice(self.text.partition("\n")[0])

    @property
    def cause(self) -> str | None:
        """After FAIL, the one known fault that the evidence is consistent with, if there is one."""
        return self.details.get("cause")

    def __getattr__(self, name: str) -> Any:
        return self._field(name)

    def __repr__(self) -> str:
        # pytest cuts the repr in a failed assertion to one short line, but shows output in full.
        for_pytest = sys._getframe(1).f_globals.get("__name__", "").startswith("_pytest.")
        if for_pytest and not self and "_shown" not in vars(self):
            vars(self)["_shown"] = True
            print(self.text)
        return self.text

    def __str__(self) -> str:
        return self.text


class Listing(Printed):
    """What `plan` or `episodes` lists. The fields of its JSON are attributes."""

    def __getattr__(self, name: str) -> Any:
        return self._field(name)
