"""Times mdpsolver. A method is "vi", "pi" or "mpi", a hyphen, and "standard" or "gs" updates."""

import mdpsolver
from trial import Trial, measure, read_choices, trial_arguments


def main(trial: Trial) -> None:
    algorithm, update = trial.method.split("-")
    choices = read_choices(trial.model, float)
    rewards = [[choice.reward for choice in of_state] for of_state in choices]
    # Rows sum to less than 1 where an episode can end, but none may be empty.
    rows = [[choice.onward or {0: 0.0} for choice in of_state] for of_state in choices]
    chances = [[list(row.values()) for row in of_state] for of_state in rows]
    targets = [[list(row) for row in of_state] for of_state in rows]
    model = mdpsolver.model()

    def build() -> None:
        """Anew each time, or a solve would start from the last one's answer."""
        model.initialize()
        model.mdp(float(trial.discount), rewards, tranMatProbs=chances, tranMatColumns=targets)

    measure(
        trial,
        lambda: model.solve(
            algorithm, 10.0**-trial.digits, update, makeFinalCheck=False, parallel=False
        ),
        lambda _: map(repr, model.getValueVector()),
        build,
    )


if __name__ == "__main__":
    main(trial_arguments())
