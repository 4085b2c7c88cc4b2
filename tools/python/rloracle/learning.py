"""`check_learner`. The extension plans and judges; this makes the runs that it orders."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _logs
from ._feedback import Feedback
from ._stepper import Observation, Stepper
from ._subject import TrialOptions, subject_of
from .errors import Error, InputError
from .model import Model, ModelLike
from .verdicts import CheckReport

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack

_CHUNKS_IN_ROUND = 32
_STREAMS_APART = 2**40  # those of the parallel environments of a run
_NEVER = -1e4  # a logit whose probability is 0 in any float, yet which 0 can multiply
_Order = tuple[int, int, int]
_Made = tuple[NDArray[np.float64], NDArray[np.float64]]


@dataclass(frozen=True, eq=False)
class _Runs:
    """Makes a chunk of runs, in whatever process it is sent to."""

    function: Callable[[Any, int], Any]
    model: Model
    time_limit: int | None
    observation: Observation
    trial_seed: int
    numbers: dict[str, float]
    tables: dict[str, NDArray[np.float64]]
    shapes: list[tuple[int, ...]]
    batch: int

    def make(self, orders: list[_Order]) -> list[_Made]:
        parallel = [self._environment() for _ in range(self.batch)]
        env, made = parallel[0], []
        for seed, stream, steps in orders:
            for k, each in enumerate(parallel):
                each._begin_run(
                    seed + k * _STREAMS_APART, self.trial_seed, stream + k * _STREAMS_APART
                )
            vars(env).update(self.numbers, steps=steps, parallel=list(parallel))
            vars(env).update((name, table.copy()) for name, table in self.tables.items())
            try:
                output = self.function(env, seed)
            except Error:
                raise
            except Exception as error:
                raise Error(f"the learner raised {error!r} with the seed {seed}") from error
            logs = [each._log_numbers() for each in parallel]
            if len({len(log) for log in logs}) > 1:
                raise InputError(
                    "the learner stepped its environments unequally; take env.steps steps in "
                    "each of env.parallel"
                )
            made.append((self._flat(output), np.concatenate(logs)))
        return made

    def _environment(self) -> Stepper:
        options: dict[str, Any] = dict(
            time_limit=self.time_limit or 0, observation=self.observation, strict=True, record=True
        )
        if find_spec("gymnasium") is None:
            return Stepper(self.model, **options)
        from .envs import Env

        return Env(self.model, **options)

    def _flat(self, output: Any) -> NDArray[np.float64]:
        wanted = " and ".join(map(str, self.shapes))
        wanted = (
            "two arrays, of the shapes " if self.shapes[1:] else "an array of shape "
        ) + wanted
        is_pair = bool(self.shapes[1:]) and isinstance(output, tuple | list | np.ndarray)
        try:
            tables = [_logs.floats(table, "it") for table in (output if is_pair else [output])]
        except InputError:
            tables = []
        if [table.shape for table in tables] != self.shapes:
            shapes = " and ".join(str(table.shape) for table in tables if table.ndim)
            returned = f"the shape {shapes}" if shapes else f"a {type(output).__name__}"
            raise InputError(f"the learner returned {returned}; return {wanted}")
        return np.concatenate([table.ravel() for table in tables])


def _runs(
    function: Callable[[Any, int], Any],
    trial: _core.Trial,
    model: Model,
    observation: Observation,
    seed: int,
    batch: int,
) -> _Runs:
    shapes = [model.shape[: 1 + by_action] for by_action in trial.output_by_action()]
    flat = trial.tables()
    initial = np.reshape(flat.pop("initial"), model.shape[: 1 + trial.initial_by_action()])
    tables: dict[str, NDArray[np.float64]] = {
        name: np.reshape(values, model.shape) for name, values in flat.items() if values
    }
    tables["initial"] = initial
    for name, policy in ("logits", tables["policy"]), ("new_logits", tables["new_policy"]):
        tables[name] = np.log(policy, out=np.full(model.shape, _NEVER), where=policy > 0)
    numbers = trial.numbers()
    return _Runs(
        function, model, trial.time_limit(), observation, seed, numbers, tables, shapes, batch
    )


def check_learner(
    function: Callable[[Any, int], Any],
    learner: str | None = None,
    *,
    estimator: str | None = None,
    model: ModelLike = "probe",
    observation: Observation = "index",
    batch: int | None = None,
    budget: int | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Unpack[TrialOptions],
) -> CheckReport:
    """Runs `function(env, seed)` until there is a verdict on it, or the budget is spent.

    The function learns for `env.steps` steps from the table `env.initial`, with `env.gamma`,
    `env.step_size` and any other setting that it has, and returns its table or its estimates.

    Args:
        learner: Judges every update by `replay`, as for "q-learning".
        estimator: Judges the mean of what runs return by `check`, as for "td0" or "reinforce".
        model: By default, the probe for that learner or estimator.
        observation: "index" or "one-hot".
        batch: For "a2c" and "ppo": a run steps so many independent environments, which are
            `env.parallel`, and returns their mean update.
        budget: The most runs to judge.
        seed: Decides the seeds of all runs.
        executor: Makes the runs, in chunks. It has no effect on the report.
        options: Settings in place of the probe's, as for `replay` or `check`. With `angle`,
            updates are judged by their direction, as by `accuracy`.

    Raises:
        Error: The function raised, or did not run as it was told.
    """
    if (learner is None) == (estimator is None):
        raise InputError(
            'give either a learner, as in "q-learning", to replay its updates, or an estimator, '
            'as in estimator="td0", to test the mean of its results'
        )
    named = dict(learner=learner, estimator=estimator, batch=batch, budget=budget, seed=seed)
    with subject_of(model, options, TrialOptions, **named) as subject:
        trial = _core.trial(subject.arguments)
    runs = _runs(function, trial, subject.model, observation, int(seed), int(batch or 1))
    # Each chunk builds a whole batch of environments.
    chunk_count = _CHUNKS_IN_ROUND if executor else max(_CHUNKS_IN_ROUND // runs.batch, 2)
    feedback, judged = Feedback(), 0
    try:
        while orders := trial.orders():
            size = -(-len(orders) // chunk_count)
            chunks = [orders[first : first + size] for first in range(0, len(orders), size)]
            made: list[_Made] = []
            for chunk in (executor.map if executor else map)(runs.make, chunks):
                made += chunk
                feedback.progress(
                    f"runs {judged} to {judged + len(orders)}", len(made) / len(orders)
                )
            trial.add(subject.arguments, made)
            judged = trial.runs()
    finally:
        feedback.wipe()
    report = CheckReport(trial.report())
    report.details["runs"] = judged
    return report
