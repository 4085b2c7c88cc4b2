"""Times FLINT's dense rational solver. The methods are "dixon" and "default", its own choice."""

from fractions import Fraction

from flint import fmpq, fmpq_mat
from trial import Trial, measure, read_choices, residues, trial_arguments


def main(trial: Trial) -> None:
    choices = read_choices(trial.model, Fraction, uniform=True)
    size = len(choices)
    matrix, rewards = fmpq_mat(size, size), fmpq_mat(size, 1)
    for state, (choice,) in enumerate(choices):
        rewards[state, 0] = fmpq(*choice.reward.as_integer_ratio())
        matrix[state, state] = 1
        for target, chance in choice.onward.items():
            matrix[state, target] -= fmpq(*(trial.discount * chance).as_integer_ratio())
    options = {"dixon": {"algorithm": "dixon"}, "default": {}}[trial.method]
    measure(
        trial,
        lambda: matrix.solve(rewards, **options),
        lambda values: (residues(int(value.p), int(value.q)) for value in values.entries()),
    )


if __name__ == "__main__":
    main(trial_arguments())
