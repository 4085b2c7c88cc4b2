"""Models as Gymnasium environments. Importing this registers each case as "rloracle/NAME-v0"."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _logs
from ._numbers import text
from ._stepper import Observation, Stepper
from .errors import InputError
from .model import ModelLike, StartLike, as_model
from .reports import cases


class Env(Stepper, gymnasium.Env[Any, Any]):
    """Any model as an environment. States and actions are indices into the model's labels.

    Args:
        model: A Model, a file, the name of a case, or a Gymnasium environment with a table.
        start: In place of the model's start. With neither, all states with actions are alike.
        time_limit: Truncates episodes; 0 for never. By default that of an imported environment
            or of a probe, and otherwise none.
        observation: "index", or "one-hot" for float32 vectors.
        strict: Refuses an unavailable action. Otherwise it acts, with a warning, as the state's
            first available one, which changes no optimal value.
        record: Keeps the `log`.
    """

    def __init__(
        self,
        model: ModelLike,
        *,
        start: "StartLike | None" = None,
        time_limit: int | None = None,
        observation: Observation = "index",
        strict: bool = False,
        record: bool = False,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise InputError("these environments do not render; rloracle.plot.grid draws a model")
        model = as_model(model).with_start(start)
        limit = model.time_limit if time_limit is None else time_limit
        super().__init__(model, limit, observation, strict, record)
        self.action_space = spaces.Discrete(self.action_count)
        self.observation_space = (
            spaces.Box(0, 1, (self.state_count,), np.float32)
            if self._one_hot
            else spaces.Discrete(self.state_count)
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begins an episode; with options={"state": index}, in that state."""
        if not self._keeps_stream:
            gymnasium.Env.reset(self, seed=seed)
        return super().reset(seed=seed, options=options)

    def _begin_run(self, seed: int, trial_seed: int, stream: int) -> None:
        super()._begin_run(seed, trial_seed, stream)
        # Apart from each other, and from a generator that the learner makes from the seed.
        gymnasium.Env.reset(self, seed=seed + 2**32)
        self.action_space.seed(seed + 2**33)


class RecordLog(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Records the `log` of an environment with Discrete spaces, for `replay` and `transitions`.

    Put it outside any time limit, and inside any wrapper that resets or changes observations.
    """

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        observations, actions = env.observation_space, env.action_space
        if not (isinstance(observations, spaces.Discrete) and isinstance(actions, spaces.Discrete)):
            raise InputError(
                f"a log needs Discrete spaces, not {observations} and {actions}; wrap one "
                "environment, before its observations are changed"
            )
        super().__init__(env)
        self._first_state, self._first_action = int(observations.start), int(actions.start)
        self._state = 0
        self._rows: list[list[Any]] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._state = int(observation) - self._first_state
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, _ = result = self.env.step(action)
        state, self._state = self._state, int(observation) - self._first_state
        taken = int(action) - self._first_action
        self._rows.append([state, taken, float(reward), self._state, terminated, truncated, -1, -1])
        return result

    def note_next_action(self, action: int) -> None:
        """Adds to the last row the action whose value SARSA's target read."""
        self._rows[-1][-2] = int(action) - self._first_action

    def note_updated_table(self, table: int) -> None:
        """Adds to the last row the table, 0 or 1, that double Q-learning updated."""
        self._rows[-1][-1] = int(table)

    @property
    def log(self) -> NDArray[np.void]:
        """Every step so far, as a structured array. Indices count from each space's start."""
        return _logs.log_of(np.array(self._rows, dtype=np.float64))


def make_case(case: str, **options: Any) -> Env:
    """Options other than Env's are the case's parameters, such as states=19."""
    own = Env.__init__.__kwdefaults__ or {}
    parameters = ",".join(f"{key}={text(options[key])}" for key in options if key not in own)
    name = f"{case}:{parameters}" if parameters else case
    return Env(name, **{key: options[key] for key in options if key in own})


for _case in cases():
    gymnasium.register(
        f"rloracle/{_case.name}-v0", "rloracle.envs:make_case", kwargs={"case": _case.name}
    )
