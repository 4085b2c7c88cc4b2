"""Plots on matplotlib. Each draws on the axes `ax`, or on a new figure, and returns the axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from . import _core, _logs
from ._subject import EstimatorOptions, MeanTestOptions, subject_of
from .checks import plan
from .errors import InputError
from .model import ModelLike
from .solution import Solution

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MOST_LABELLED_CELLS = 400
_MOST_LABELLED_COLUMNS = 40
_MOST_CURVES = 10
_STANDARD_ERRORS = 3


def _axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    return ax or pyplot.subplots(figsize=size, layout="constrained")[1]


def _literal(label: str) -> str:
    return label.replace("$", r"\$")


def grid(solution: Solution, *, ax: Axes | None = None) -> Axes:
    """Draws v on the model's grid, with arrows for the optimal or the likeliest actions."""
    model = solution.model
    if not model.grid:
        raise InputError("the model has no grid; give it one in its JSON, or take a case that has")
    cells = np.array([[-1 if state is None else state for state in row] for row in model.grid])
    height, width = cells.shape
    inches = min(0.8, 12 / max(cells.shape))
    ax = _axes(ax, (inches * width + 1.3, inches * height + 0.5))
    values = np.ma.masked_array(solution.v[cells], cells < 0)
    image = ax.imshow(values, cmap=pyplot.get_cmap("viridis").with_extremes(bad="0.85"))
    ax.figure.colorbar(image, ax=ax, label="v")
    ax.set(xticks=[], yticks=[], title=_literal(model.name))
    bright = 0.45 * values.min() + 0.55 * values.max()
    labelled = cells.size <= _MOST_LABELLED_CELLS
    headings = _core.grid_arrows(model._core, cast(_core.Solved, solution._result))
    arrows: list[tuple[float, float, float, str]] = []
    for (row, column), state in np.ndenumerate(cells):
        if state < 0:
            ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, hatch="///", fill=False, lw=0))
            continue
        ink = "black" if solution.v[state] > bright else "white"
        if labelled:
            label = f"{solution.v[state]:.3g}"
            ax.text(column, row - 0.3, label, color=ink, ha="center", va="center", size=11 * inches)
        middle = row + 0.14 * labelled
        for heading in headings[state] if len(model.actions) > 1 else []:
            if heading is None:
                ax.plot(column, middle, ".", color=ink)
            else:
                arrows.append((column, middle, heading * np.pi / 4, ink))
    if arrows:
        x, y, angles, inks = zip(*arrows, strict=True)
        steps = 0.3 * np.cos(angles), -0.3 * np.sin(angles)
        ax.quiver(x, y, *steps, color=inks, angles="xy", units="xy", scale=1, width=0.03)
    return ax


def _mean_and_error(rows: Any) -> tuple[Any, Any]:
    if len(rows) < 2:
        raise InputError("a mean and its error need at least two runs")
    return rows.mean(axis=0), _STANDARD_ERRORS * rows.std(axis=0, ddof=1) / np.sqrt(len(rows))


def estimates(
    model: ModelLike,
    rows: Any,
    *,
    estimator: str,
    ax: Axes | None = None,
    **options: Unpack[MeanTestOptions],
) -> Axes:
    """Draws how far each column's mean is from the exact one, against the tolerance of `check`."""
    planned = plan(model, estimator=estimator, **options)
    with subject_of(model, options, MeanTestOptions, estimator=estimator) as subject:
        mean, error = _mean_and_error(subject.rows(rows, _core.estimates_pairs(estimator)))
    ax, places = _axes(ax), np.arange(len(mean))
    ax.axhspan(
        -planned.tolerance, planned.tolerance, color="C2", alpha=0.2, lw=0, label="tolerance"
    )
    ax.axhline(0, color="black", lw=1, label="exact mean")
    label = f"mean of {len(rows):,} rows ± {_STANDARD_ERRORS} standard errors"
    ax.errorbar(places, mean - planned.mean, error, fmt="o", capsize=3, label=label)
    ax.set_title(estimator, pad=26)
    ax.set(xlabel="column", ylabel="estimate − exact mean")
    if len(places) <= _MOST_LABELLED_COLUMNS:
        pairs = zip(planned.columns, planned.mean, strict=True)
        ax.set_xticks(places, [f"{_literal(name)}\n{exact:.3g}" for name, exact in pairs])
        ax.tick_params(axis="x", labelrotation=90 * (len(places) > 10))
        ax.set_xlabel("column, and its exact mean")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, fontsize="small")
    return ax


def learning_curve(
    model: ModelLike,
    tables: Any,
    at: Sequence[int],
    *,
    estimator: str = "td0",
    ax: Axes | None = None,
    **options: Unpack[EstimatorOptions],
) -> Axes:
    """Draws the mean table of independent runs against the exact expected table of a right learner.

    `tables[run, k]` is a run's table after `at[k]` steps. The ten entries that move most are drawn.
    """
    tables, by_action = _logs.floats(tables, "tables"), _core.estimates_pairs(estimator)
    if tables.ndim < 3 or tables.shape[1] != len(at) or len(at) == 0:
        raise InputError(
            f"tables has the shape {tables.shape}; expected (runs, {len(at)}, states…)"
        )
    exact, observed = [], []
    for k, steps in enumerate(at):
        with subject_of(
            model, options, EstimatorOptions, estimator=estimator, steps=steps
        ) as subject:
            exact.append(_core.expected_means(subject.arguments))
            observed.append(_mean_and_error(subject.rows(tables[:, k], by_action, "tables[:, k]")))
    ax, curves = _axes(ax), np.transpose(exact)
    means, errors = np.transpose(observed, (1, 2, 0))
    cells, labels = (
        np.argwhere(subject.defined(by_action)),
        (subject.model.states, subject.model.actions),
    )
    for colour, i in enumerate(sorted(np.argsort(-np.ptp(curves, axis=1))[:_MOST_CURVES])):
        name = ", action ".join(labels[axis][index] for axis, index in enumerate(cells[i]))
        ax.plot(at, curves[i], color=f"C{colour}", label=f"state {_literal(name)}")
        ax.errorbar(at, means[i], errors[i], fmt="o", ms=3, capsize=2, color=f"C{colour}")
    points = f"mean of {len(tables):,} runs ± {_STANDARD_ERRORS} standard errors"
    ax.set(
        title=f"{estimator}: exact expectation (lines)\n{points}", xlabel="steps", ylabel="value"
    )
    ax.legend()
    return ax
