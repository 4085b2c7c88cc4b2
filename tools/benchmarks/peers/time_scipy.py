"""Times pandas and SciPy from the model's file to a JSON file of the uniform policy's values.

The methods are "bicgstab" and "spsolve-ORDERING". Starting Python and its imports are not timed.
"""

import json
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import bicgstab, spsolve
from trial import Trial, measure, trial_arguments


def numbers(column: Any) -> Any:
    distinct = np.array([float(Fraction(text)) for text in column.cat.categories])
    return distinct[column.cat.codes.to_numpy()]


def solve_file(trial: Trial) -> Any:
    table = pd.read_csv(trial.model, dtype={"probability": "category", "reward": "category"})
    state, target = table["state"].to_numpy(), table["next_state"].to_numpy()
    size = max(state.max(), target.max()) + 1
    chance = numbers(table["probability"])
    action_counts = np.rint(np.bincount(state, chance, size))
    chance /= action_counts[state]
    rewards = np.bincount(state, chance * numbers(table["reward"]), size)
    chance *= float(trial.discount) * (table["terminated"].to_numpy() == 0)
    matrix = sparse.eye_array(size, format="csr") - sparse.csr_array(
        (chance, (state, target)), shape=(size, size)
    )
    if trial.method == "bicgstab":
        values, status = bicgstab(matrix, rewards, rtol=1e-13)
        if status != 0:
            raise SystemExit("BiCGSTAB did not converge")
    else:
        values = spsolve(matrix, rewards, permc_spec=trial.method.removeprefix("spsolve-"))
    Path(trial.model).with_name("output.json").write_text(json.dumps({"v": values.tolist()}))
    return values[action_counts > 0]


if __name__ == "__main__":
    asked = trial_arguments()
    measure(asked, lambda: solve_file(asked), lambda values: map(repr, values.tolist()))
