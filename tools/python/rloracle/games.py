"""Tic-tac-toe: minimax values, exploitability, and tree search that priors and values guide."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _logs
from ._methods import Truth
from ._numbers import Number, as_array
from ._options import arguments, core_policy
from ._subject import is_path
from .errors import InputError
from .model import Model, PathLike
from .verdicts import CheckReport

#: A name or a file; an array with a row for each of `positions()`; or a dict or a function that
#: gives a position's row. A row of moves has nine numbers, or is a dict by move.
ByPosition: TypeAlias = "PathLike | Mapping[str, Any] | Callable[[str], Any] | ArrayLike"


@cache
def _tree() -> Model:
    return Model("tic-tac-toe:opponent=none")


def positions(*, finished: bool = True) -> tuple[str, ...]:
    """The 5,478 labels, in the order of every array's rows; or the 4,520 that have a move."""
    labels = _tree().states
    return labels if finished else tuple(np.array(labels)[_tree().available.any(axis=1)].tolist())


def _row_of_moves(given: Any, label: str, name: str) -> NDArray[Any]:
    if isinstance(given, int | np.integer) and name == "policy":
        given = {given: 1}
    if isinstance(given, Mapping):
        if not all(move in range(9) for move in given):
            raise InputError(f"{name} names the moves {list(given)} at {label}; number them 0 to 8")
        zero = 0 * next(iter(given.values()), 0)  # of the entries' type, which says how they round
        given = [given.get(move, zero) for move in range(9)]
    row = as_array(given, name).ravel()
    if row.size != 9:
        raise InputError(f"{name} gives {row.size} numbers at {label}; give 9, or a dict by move")
    return row


def _table(given: Any, name: str) -> NDArray[Any]:
    """An array with a row for every position. Only visits may leave an unfinished one out."""
    shape = (len(positions()),) if name == "values" else _tree().shape
    if callable(given):
        given = {label: given(label) for label in positions(finished=False)}
    if not isinstance(given, Mapping):
        table = as_array(given, name)
        if table.shape != shape:
            raise InputError(f"{name} has the shape {table.shape}; expected {shape}")
        return table
    omitted = [label for label in positions(finished=False) if label not in given]
    if omitted and name != "visits":
        raise InputError(f"{name} omits {omitted[0]!r}; give every unfinished position")
    if not given:
        return np.zeros(shape)
    rows = as_array(
        [row if name == "values" else _row_of_moves(row, at, name) for at, row in given.items()],
        name,
    )
    if rows.size != len(given) * np.prod(shape[1:]):
        raise InputError(f"{name} gives several numbers for a position; give one")
    table = np.zeros(shape, rows.dtype)
    table[_tree()._state_indices(given)] = rows.reshape(-1, *shape[1:])
    return table


def _run(
    policy: "ByPosition | None",
    values: "ByPosition | None",
    visits: "ByPosition | None" = None,
    convention: str | Iterable[str] = (),
    **options: object,
) -> _core.Report:
    given = arguments(
        {},
        convention=convention,
        policy=policy if is_path(policy) else None,
        values=values if is_path(values) else None,
        **options,
    )
    if policy is not None and not is_path(policy):
        given.set_policy("--policy", core_policy(_tree(), _table(policy, "policy")))
    if values is not None and not is_path(values):
        given.set_table("--values", _logs.floats(_table(values, "values"), "values"), False)
    if visits is None or is_path(visits):
        return _core.method(given, "search", None if visits is None else str(visits))
    return _core.method(given, "search", _logs.floats(_table(visits, "visits"), "visits").ravel())


def search(
    policy: "ByPosition | None" = None,
    values: "ByPosition | None" = None,
    *,
    position: str | None = None,
    self_play: int | None = None,
    seed: int | None = None,
    simulations: int | Iterable[int] | None = None,
    c_puct: "Number | None" = None,
    convention: str | Iterable[str] = (),
    play: str | None = None,
    show: str | Iterable[str] | None = None,
    out: PathLike | None = None,
    threads: int | None = None,
) -> Truth:
    """Minimax values at a position, and the exploitability of a policy and of a search with it."""
    report = _run(
        policy,
        values,
        convention=convention,
        position=position,
        self_play=self_play,
        seed=seed,
        simulations=simulations,
        c_puct=c_puct,
        play=play,
        show=show,
        out=out,
        threads=threads,
    )
    return Truth(report)


def check_search(
    visits: ByPosition,
    policy: "ByPosition | None" = None,
    values: "ByPosition | None" = None,
    *,
    c_puct: "Number | None" = None,
    convention: str | Iterable[str] = (),
) -> CheckReport:
    """Whether PUCT, with these priors and values, gives these visits of the moves at its roots."""
    return CheckReport(_run(policy, values, visits, convention, c_puct=c_puct))


def game_against(opponent: ByPosition, *, side: str = "x", reward: str = "outcome") -> Model:
    """The game as a model for `solve`, `golden` and the checks, with the states of tic-tac-toe."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.json")
        _run(opponent, None, game_out=path, side=side, reward=reward)
        return Model._of(_core.parse_model(path.read_text(), "game", strict=True))
