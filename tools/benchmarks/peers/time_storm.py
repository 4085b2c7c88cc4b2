"""Times Storm: exactly when the digits are 0, and otherwise in its sound mode.

A method is GOAL-ENCODING-SOLVER. The goal is "uniform" or "optimal". The encoding is "discounted",
for Storm's own discounting, or "sink", for a chance of 1 - γ to stop at each step. Exact mode has
no discounting of its own.
"""

import sys
from fractions import Fraction
from typing import Any

import stormpy
from stormpy import datastructures, environments, models
from trial import Choice, Trial, measure, read_choices, residues, trial_arguments

# For control and for linear systems. Elimination and rational search are far slower than these.
SOLVERS = {
    "topological": ("TOPOLOGICAL", "TOPOLOGICAL"),
    "policy": ("POLICY_ITERATION", "EIGEN"),
    "optimistic": ("OPTIMISTIC_VALUE_ITERATION", "TOPOLOGICAL"),
    "interval": ("INTERVAL_ITERATION", "TOPOLOGICAL"),
    "sound": ("SOUND_VALUE_ITERATION", "TOPOLOGICAL"),
}


def build(choices: list[list[Choice[Any]]], exact: bool, go_on: Any, shift: Any) -> Any:
    """A step goes on with `go_on` times its chance, or to the sink. Values rise by `shift`."""
    kind = stormpy.Rational if exact else float
    number = (lambda x: kind(str(x))) if exact else float
    is_mdp = any(len(of_state) > 1 for of_state in choices)
    builder = datastructures.SparseMatrixBuilder[kind](
        force_dimensions=False, has_custom_row_grouping=is_mdp
    )
    sink = len(choices)
    needs_sink = go_on != 1 or any(choice.ending for of_state in choices for choice in of_state)
    rewards: list[Any] = []
    for of_state in choices + [[Choice(0, 1)]] * needs_sink:
        if is_mdp:
            builder.new_row_group(len(rewards))
        for choice in of_state:
            for target, chance in sorted(choice.onward.items()):
                builder.add_next_value(len(rewards), target, number(go_on * chance))
            stop = 1 - go_on * (1 - choice.ending)
            if stop:
                builder.add_next_value(len(rewards), sink, number(stop))
            rewards.append(number(choice.reward + shift * stop))
    if needs_sink:
        rewards[-1] = number(0)
    labels = models.StateLabeling(sink + needs_sink)
    for label, states in (("init", [0]), ("sink", [sink] * needs_sink)):
        labels.add_label(label)
        for state in states:
            labels.add_label_to_state(label, state)
    parts = models.SparseModelComponents[kind](
        transition_matrix=builder.build(),
        state_labeling=labels,
        reward_models={
            "": models.SparseRewardModel[kind](optional_state_action_reward_vector=rewards)
        },
    )
    return (models.SparseMdp if is_mdp else models.SparseDtmc)[kind](parts)


def environment(solver: str, digits: int) -> Any:
    result = environments.sound() if digits else environments.exact()
    control, linear = SOLVERS[solver]
    result.solver().min_max().method = getattr(environments.MinMaxMethod, control)
    result.solver().set_linear_equation_solver_type(
        getattr(environments.EquationSolverType, linear)
    )
    if digits:
        for part in (result.solver().min_max(), result.solver().native()):
            part.precision = stormpy.Rational(f"1/{10**digits}")
            part.relative_termination_criterion = False
    return result


def main(trial: Trial) -> None:
    goal, encoding, solver = trial.method.split("-")
    exact = trial.digits == 0
    kind: Any = Fraction if exact else float
    choices = read_choices(trial.model, kind, uniform=goal == "uniform")
    if encoding == "sink":
        # Storm's undiscounted rewards must not be negative, so every value is raised by a constant.
        least = min(choice.reward for of_state in choices for choice in of_state)
        shift = max(0, -least // (1 - trial.discount) + 1)
        model = build(choices, exact, kind(trial.discount), int(shift))
        path = 'F "sink"'
    else:
        shift = 0
        model = build(choices, exact, 1, 0)
        path = f"Cdiscount={trial.discount}"
    formula = stormpy.parse_property(f"Rmax=? [{path}]")
    settings = environment(solver, trial.digits)
    sys.set_int_max_str_digits(0)

    def text(value: Any) -> str:
        if not exact:
            return repr(value - shift)
        numerator, denominator = int(str(value.numerator)), int(str(value.denominator))
        return residues(numerator - shift * denominator, denominator)

    measure(
        trial,
        lambda: stormpy.model_checking(model, formula, environment=settings),
        lambda result: (text(result.get_value(state)) for state in range(len(choices))),
    )


if __name__ == "__main__":
    main(trial_arguments())
