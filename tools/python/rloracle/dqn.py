"""Where DQN settles. `sample_run`, `replay` and `accuracy` run it and judge it."""

from __future__ import annotations

from ._methods import Truth, method_truth
from ._numbers import Number
from ._options import PolicyLike
from ._subject import TableLike
from .model import ModelLike, PathLike, StartLike


def dqn(
    model: ModelLike,
    *,
    loss: str,
    delta: Number | None = None,
    gamma: Number | None = None,
    fault: str | None = None,
    time_limit: int | None = None,
    behaviour: PolicyLike | None = None,
    start: StartLike | None = None,
    initial: TableLike | None = None,
    digits: int | None = None,
    out: PathLike | None = None,
    threads: int | None = None,
) -> Truth:
    """The `least` and the `greatest` fixed point under the "squared" or the "huber" loss."""
    return method_truth(
        "dqn",
        model,
        loss=loss,
        delta=delta,
        gamma=gamma,
        fault=fault,
        time_limit=time_limit,
        behaviour=behaviour,
        start=start,
        initial=initial,
        digits=digits,
        out=out,
        threads=threads,
    )
