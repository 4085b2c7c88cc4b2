"""What the user sees of a call into the extension, apart from its result."""

import keyword
import re
import sys
import time
import warnings

from .errors import Notice

#: Quoted text, which stays as it is; or an option, with the value that a remedy gives it.
_OPTION = re.compile(
    r"""(?<!\w)'[^']*' | `[^`]*`
    | (?<![^\s(]) --(?P<name>[a-z][a-z-]*) (?![\w-]|[./]\w)
      (?: \ FILE\b | \ (?P<number>\d+(?:\.\d+)?|N)(?![\w/-]) | \ (?P<word>optimal|gain)\b )?""",
    re.VERBOSE,
)


def _as_keyword(found: re.Match[str]) -> str:
    if not found["name"]:
        return found[0]
    name = "rows" if found["name"] == "sample" else found["name"].replace("-", "_")
    name += "_" * keyword.iskeyword(name)
    value = found["number"] or (found["word"] and f'"{found["word"]}"')
    return f"`{name}={value}`" if value else f"`{name}`"


def with_keywords(message: str) -> str:
    """Rewrites --step-size 0.5 as `step_size=0.5`. Every error and notice passes through here."""
    return _OPTION.sub(_as_keyword, message)


class Feedback:
    """One line of progress on a terminal, from the first second on, and notices as warnings."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._shown = False

    def progress(self, stage: str, share: float) -> None:
        if time.monotonic() - self._start >= 1 and sys.stderr is not None and sys.stderr.isatty():
            print(f"\r\x1b[K{stage} {share:.0%}\r", end="", file=sys.stderr, flush=True)
            self._shown = True

    def wipe(self) -> None:
        if self._shown:
            print("\x1b[K", end="", file=sys.stderr, flush=True)

    @staticmethod
    def notice(text: str) -> None:
        """Warns at the user's own line, however deep in the package the notice arose."""
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(text, Notice, stacklevel=level)
