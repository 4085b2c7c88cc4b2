"""Times rloracle's own Python package, with the methods and arrays of programs/time_arrays.cpp."""

import warnings
from fractions import Fraction
from typing import Any

import numpy as np
import rloracle
from scipy.sparse import csr_matrix
from trial import Trial, measure, read_choices, trial_arguments


def main(trial: Trial) -> None:
    choices = read_choices(trial.model, Fraction)
    sink = len(choices)
    pairs = [choice for of_state in choices for choice in of_state]
    rows = [
        sorted(pair.onward.items()) + [(sink, pair.ending)] * (pair.ending > 0) for pair in pairs
    ]
    transitions = csr_matrix(
        (
            [float(chance) for row in rows for _, chance in row],
            [target for row in rows for target, _ in row],
            np.cumsum([0, *map(len, rows)]),
        ),
        shape=(len(pairs), sink + 1),
    )
    rewards = np.array([float(pair.reward) for pair in pairs])
    states = np.repeat(np.arange(sink), [len(of_state) for of_state in choices])
    actions = np.concatenate([np.arange(len(of_state)) for of_state in choices])
    del choices, pairs, rows
    policy, _, built = trial.method.partition("-")

    def read() -> rloracle.Model:
        return rloracle.Model.from_quantecon(
            rewards, transitions, s_indices=states, a_indices=actions, terminal=[sink]
        )

    def values(model: rloracle.Model) -> Any:
        return rloracle.solve(
            model, gamma=trial.discount, policy=policy, digits=trial.digits, show="v", threads=1
        ).v

    warnings.simplefilter("ignore", rloracle.Notice)
    model = read() if built else None
    measure(trial, lambda: values(model or read()), lambda v: map(repr, v[:sink].tolist()))


if __name__ == "__main__":
    main(trial_arguments())
