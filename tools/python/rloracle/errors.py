"""The package's exceptions and its warning. Messages are the command line's, with keywords."""


class Error(Exception):
    """Anything that the user can mend. Verdicts are results, never errors."""


class InputError(Error, ValueError):
    """A malformed file, array, number or option."""


class DomainError(Error, ValueError):
    """A well-formed question that has no answer, such as a value that is infinite."""


class LimitError(Error, ValueError):
    """A question past one of the stated limits."""


class Notice(UserWarning):
    """Says how an input was taken, as the command line's notes do."""
