import matplotlib
import numpy as np
import pytest
import rloracle
from rloracle import plot

matplotlib.use("Agg")


def test_the_grid_has_the_values_and_arrows_of_the_text(tmp_path):
    solution = rloracle.solve("FrozenLake-v1", gamma=0.99, policy="optimal")
    ax = plot.grid(solution)
    ax.figure.savefig(tmp_path / "grid.png")
    assert ax.images[0].get_array().ravel().tolist() == solution.v.tolist()
    arrows = ax.collections[0]
    drawn = {
        (round(y) * 4 + round(x), (round(u / 0.3), round(v / 0.3)))
        for (x, y), u, v in zip(arrows.get_offsets(), arrows.U, arrows.V, strict=True)
    }
    moves = [(-1, 0), (0, 1), (1, 0), (0, -1)]  # Gymnasium's left, down, right and up
    best = np.argwhere(solution.optimal_actions)
    assert drawn == {(state, moves[action]) for state, action in best if solution.v[state] > 0}
    with pytest.raises(rloracle.InputError, match="no grid"):
        plot.grid(rloracle.solve("loop"))


def test_estimates_are_drawn_from_the_exact_mean(tmp_path):
    v = rloracle.solve("loop").v
    rows = v + np.array([[0.5, 0, -1], [1.5, 0, -1]])
    ax = plot.estimates("loop", rows, estimator="return", tolerance=0.25)
    ax.figure.savefig(tmp_path / "estimates.png")
    assert ax.containers[0][0].get_ydata().tolist() == pytest.approx([1, 0, -1])
    assert ax.patches[0].get_height() == 0.5


def test_the_curve_is_the_exact_expectation(tmp_path):
    at = [1, 100]
    tables = np.stack([rloracle.sample("loop", estimator="td0", steps=t, rows=50) for t in at], 1)
    ax = plot.learning_curve("loop", tables, at)
    ax.figure.savefig(tmp_path / "curve.png")
    first = next(line for line in ax.lines if line.get_label() == "state 0")
    # After one step: 0.1 times the mean reward, (1/2 - 1/4) / 2.
    assert first.get_ydata().tolist() == pytest.approx([0.0125, 1.0671693236])
    assert ax.containers[0][0].get_ydata().tolist() == pytest.approx(tables[:, :, 0].mean(axis=0))
