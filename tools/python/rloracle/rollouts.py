"""The expected updates of A2C and PPO. Options have the command line's names and defaults."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ._methods import Truth, method_truth
from ._numbers import Number
from ._options import PolicyLike
from ._subject import ModelOptions, TableLike, known_options
from .model import ModelLike, PathLike

if TYPE_CHECKING:
    from typing_extensions import Unpack


class RolloutOptions(ModelOptions, total=False):
    gamma: Number
    n: int
    lambda_: Number
    table: TableLike
    rollouts: int
    entropy: Number
    convention: str | Iterable[str]
    digits: int
    out: PathLike


def a2c(model: ModelLike, **options: Unpack[RolloutOptions]) -> Truth:
    """The expected `update` under the critic `table`, the `gradient` of J, `bias` and `angle`.

    It is that of the steady state, or of the first `rollouts` of a fresh run.
    """
    return method_truth("a2c", model, **known_options(options, RolloutOptions))


def ppo(
    model: ModelLike,
    *,
    new_policy: PolicyLike | None = None,
    clip: Number | None = None,
    **options: Unpack[RolloutOptions],
) -> Truth:
    """The expected clipped `objective` at `new_policy`, while `policy` acts, and its `gradient`."""
    given = known_options(options, RolloutOptions)
    return method_truth("ppo", model, new_policy=new_policy, clip=clip, **given)
