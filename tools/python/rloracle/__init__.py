"""A verified numerical reference and test oracle for reinforcement learning.

>>> import rloracle
>>> rloracle.solve("FrozenLake-v1", gamma=1, policy="optimal").fractions("J")
Fraction(14, 17)
"""

from . import _core
from .errors import DomainError, Error, InputError, LimitError, Notice
from .model import Model
from .reports import Case, Report, cases, claims, update, verify
from .solution import Iteration, Solution
from .solving import golden, iterate, solve

__version__ = _core.version

__all__ = [
    "Case",
    "DomainError",
    "Error",
    "InputError",
    "Iteration",
    "LimitError",
    "Model",
    "Notice",
    "Report",
    "Solution",
    "cases",
    "claims",
    "golden",
    "iterate",
    "solve",
    "update",
    "verify",
]
