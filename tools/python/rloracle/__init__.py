"""A verified numerical reference and test oracle for reinforcement learning.

>>> import rloracle
>>> rloracle.solve("FrozenLake-v1", gamma=1, policy="optimal").fractions("J")
Fraction(14, 17)
"""

from . import _core
from ._methods import Truth
from .checks import (
    SampledRun,
    accuracy,
    check,
    episodes,
    expectation,
    plan,
    replay,
    sample,
    sample_run,
    transitions,
)
from .dqn import dqn
from .errors import DomainError, Error, InputError, LimitError, Notice
from .functions import check_function
from .games import check_search, game_against, positions, search
from .gaussian_policy import check_gaussian, gaussian, plan_gaussian, sample_gaussian
from .learning import check_learner
from .linear_values import check_linear, linear, plan_linear, sample_linear
from .model import Model
from .policies import (
    check_derivatives,
    check_trpo,
    derivatives,
    plan_derivatives,
    sample_derivatives,
    trpo,
)
from .reports import Case, Report, cases, claims, update, verify
from .rollouts import a2c, ppo
from .solution import Iteration, Solution
from .solving import golden, iterate, solve
from .verdicts import CheckReport, Listing

__version__ = _core.version

__all__ = [
    "Case",
    "CheckReport",
    "DomainError",
    "Error",
    "InputError",
    "Iteration",
    "LimitError",
    "Listing",
    "Model",
    "Notice",
    "Report",
    "SampledRun",
    "Solution",
    "Truth",
    "a2c",
    "accuracy",
    "cases",
    "check",
    "check_derivatives",
    "check_function",
    "check_gaussian",
    "check_learner",
    "check_linear",
    "check_search",
    "check_trpo",
    "claims",
    "derivatives",
    "dqn",
    "episodes",
    "expectation",
    "game_against",
    "gaussian",
    "golden",
    "iterate",
    "linear",
    "plan",
    "plan_derivatives",
    "plan_gaussian",
    "plan_linear",
    "positions",
    "ppo",
    "replay",
    "sample",
    "sample_derivatives",
    "sample_gaussian",
    "sample_linear",
    "sample_run",
    "search",
    "solve",
    "transitions",
    "trpo",
    "update",
    "verify",
]
