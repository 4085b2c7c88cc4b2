"""Times QuantEcon's DiscreteDP. A method is "vi", "pi" or "mpi-K", with K sweeps an evaluation."""

from typing import Any

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix
from trial import Choice, Trial, measure, read_choices, trial_arguments


def build(choices: list[list[Choice[float]]], discount: float) -> Any:
    """Rows sum to less than 1 where an episode can end: a terminal state would slow it down."""
    pairs = [choice for of_state in choices for choice in of_state]
    transitions = csr_matrix(
        (
            [chance for pair in pairs for chance in pair.onward.values()],
            [target for pair in pairs for target in pair.onward],
            np.cumsum([0, *(len(pair.onward) for pair in pairs)]),
        ),
        shape=(len(pairs), len(choices)),
    )
    transitions.sort_indices()
    states = [state for state, of_state in enumerate(choices) for _ in of_state]
    actions = [action for of_state in choices for action in range(len(of_state))]
    problem = DiscreteDP([pair.reward for pair in pairs], transitions, discount, states, actions)
    # A result also holds the policy's Markov chain, which we do not need and such rows do not make.
    problem.controlled_mc = lambda policy: None
    return problem


def main(trial: Trial) -> None:
    method, _, sweeps = trial.method.partition("-")

    def solve(problem: Any) -> Any:
        return problem.solve(
            method, epsilon=10.0**-trial.digits, max_iter=10**9, k=int(sweeps or 0)
        )

    solve(build([[Choice(1.0, 0.0, {0: 1.0})]], 0.5))  # compiles the Numba functions
    problem = build(read_choices(trial.model, float), float(trial.discount))
    measure(trial, lambda: solve(problem), lambda result: map(repr, result.v.tolist()))


if __name__ == "__main__":
    main(trial_arguments())
