"""An environment with Gymnasium's methods but not its spaces, and so with no need of it."""

import operator
import secrets
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core, _logs
from ._feedback import Feedback
from .errors import InputError
from .model import Model

Observation = Literal["index", "one-hot"]


def _index(value: Any, count: int, kind: str) -> int:
    try:
        if 0 <= (index := operator.index(value)) < count:
            return index
    except TypeError:
        pass
    raise InputError(f"{value!r} is no {kind}; give an integer from 0 to {count - 1}")


class Stepper:
    # check_learner sets these, and the tables are new in each run.
    gamma: float
    step_size: float
    actor_step_size: float
    epsilon: float
    lambda_: float
    steps: int
    n: int
    group_size: int
    rollouts: int
    entropy: float
    clip: float
    parallel: list[Any]
    initial: NDArray[np.float64]
    second_initial: NDArray[np.float64]
    policy: NDArray[np.float64]
    behaviour: NDArray[np.float64]
    new_policy: NDArray[np.float64]
    logits: NDArray[np.float64]
    new_logits: NDArray[np.float64]

    def __init__(
        self,
        model: Model,
        time_limit: int | None,
        observation: Observation,
        strict: bool,
        record: bool,
    ) -> None:
        if observation not in ("index", "one-hot"):
            raise InputError(f'observation is "index" or "one-hot", not {observation!r}')
        if time_limit is not None:
            time_limit = _index(time_limit, 2**63, "time limit")
        self.model = model
        self.state_count, self.action_count = model.shape
        self._one_hot, self._strict, self._records = observation == "one-hot", strict, record
        self._masks = model.available.astype(np.int8)
        self._logged = np.empty(0)
        self._keeps_stream = False
        self._core = _core.Env(model._core, time_limit, record)
        self.time_limit = self._core.time_limit()
        self._core.seed(secrets.randbits(64), 0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begins an episode; with options={"state": index}, in that state."""
        if seed is not None and not self._keeps_stream:
            self._core.seed(seed % 2**64, seed >> 64 & 2**64 - 1)
        if options and "state" in options:
            state = self._core.reset_to(_index(options["state"], self.state_count, "state"))
        else:
            state = self._core.reset()
        seen = self._encoded(state) if self._one_hot else state
        return seen, {"action_mask": self._masks[state].copy()}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        try:
            state, reward, terminated, truncated = self._core.step(operator.index(action))
        except (InputError, TypeError):
            state = -1
        if state < 0:
            state, reward, terminated, truncated = self._core.step(self._stand_in(action))
        seen = self._encoded(state) if self._one_hot else state
        return seen, reward, terminated, truncated, {"action_mask": self._masks[state].copy()}

    def action_masks(self) -> NDArray[np.bool_]:
        """By action: whether it is available in the current state."""
        mask: NDArray[np.bool_] = self._masks[self._core.state()].astype(bool)
        return mask

    def note_next_action(self, action: Any) -> None:
        """Adds to the log's last row the action whose value SARSA's target read."""
        self._core.note_next_action(_index(action, self.action_count, "action"))

    def note_updated_table(self, table: Any) -> None:
        """Adds to the log's last row the table, 0 or 1, that double Q-learning updated."""
        self._core.note_updated_table(_index(table, 2, "table"))

    @property
    def log(self) -> NDArray[np.void]:
        """Every step so far, as a structured array for `replay` and `transitions`."""
        if not self._records:
            raise InputError("this environment keeps no log; make it with record=True")
        return _logs.log_of(self._log_numbers())

    def _log_numbers(self) -> NDArray[np.float64]:
        return np.concatenate([self._logged, self._core.log()])

    def _encoded(self, state: int) -> NDArray[np.float32]:
        one_hot = np.zeros(self.state_count, dtype=np.float32)
        one_hot[state] = 1
        return one_hot

    def _stand_in(self, action: Any) -> int:
        """What to take for a refused action. If that is the action itself, the refusal stands."""
        index, mask = _index(action, self.action_count, "action"), self.action_masks()
        if self._strict or mask[index] or not mask.any():
            return index
        Feedback.notice("an unavailable action acts as the state's first available one")
        return int(mask.argmax())

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_core": self._core.position(), "_logged": self._log_numbers()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._core = _core.Env(self.model._core, self.time_limit or 0, self._records)
        self._core.set_position(state["_core"])

    def _begin_run(self, seed: int, trial_seed: int, stream: int) -> None:
        """From now on no reset reseeds: a learner that seeds each episode would repeat them."""
        self._keeps_stream = True
        self._core.restart(trial_seed, stream)
