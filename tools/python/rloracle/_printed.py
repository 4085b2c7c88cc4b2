"""The two forms of a command's result."""

import json
from functools import cached_property
from typing import Any

from . import _core


class Printed:
    """Prints as its command does. Each form is made when it is first read, since it may be long."""

    def __init__(self, report: _core.Report) -> None:
        self._report = report

    @cached_property
    def text(self) -> str:
        return self._report.text().rstrip("\n")

    @cached_property
    def details(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return dict(json.loads(self._report.json()))

    def _fields(self) -> dict[str, Any]:
        """What is an attribute too."""
        return self.details

    def _field(self, name: str) -> Any:
        # pickle and copy ask for their hooks before the object has any state.
        fields = {} if name.startswith("_") else self._fields()
        if name not in fields:
            raise AttributeError(f"there is no {name!r}; choose from {', '.join(fields)}")
        return fields[name]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_report": None, "text": self.text, "details": self.details}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Printed):
            return NotImplemented
        return (self.text, self.details) == (other.text, other.details)

    def __repr__(self) -> str:
        return self.text
