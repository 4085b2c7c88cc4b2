#!/usr/bin/env python3
"""Seeded benchmark models. Usage: models.py FAMILY STATES [SEED] > model.csv"""

import argparse
import itertools
import math
import sys
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple, TextIO

Cell = tuple[int, ...]


class Row(NamedTuple):
    state: int
    action: int
    next_state: int
    probability: str
    reward: str
    terminated: int = 0


def walk(terrain: dict[Cell, str], rewards: dict[str, str]) -> Iterator[Row]:
    """Moves along the axes that slip sideways one time in five. Only "free" cells go on."""
    number = {cell: index for index, cell in enumerate(terrain)}
    axes = len(next(iter(terrain)))
    steps = [(axis, sign) for axis in range(axes) for sign in (-1, 1)]
    slip = f"1/{5 * (len(steps) - 2)}"
    for cell, state in number.items():
        if terrain[cell] != "free":
            continue
        beside = [(*cell[:axis], cell[axis] + sign, *cell[axis + 1 :]) for axis, sign in steps]
        landings = [other if other in terrain else cell for other in beside]
        for action, taken in itertools.product(range(len(steps)), repeat=2):
            if taken == action or steps[taken][0] != steps[action][0]:
                kind = terrain[landings[taken]]
                chance = "8/10" if taken == action else slip
                ends = int(kind != "free")
                yield Row(state, action, number[landings[taken]], chance, rewards[kind], ends)


def lattice(axes: int, size: int, random: Random) -> Iterator[Row]:
    """A tenth of the cells are walls and a fiftieth holes; the last corner is the goal."""
    side = round((size / 0.88) ** (1 / axes))
    cells = list(itertools.product(range(side), repeat=axes))
    kinds = random.choices(["wall", "hole", "free"], weights=[10, 2, 88], k=len(cells))
    kinds[0], kinds[-1] = "free", "goal"
    terrain = {cell: kind for cell, kind in zip(cells, kinds, strict=True) if kind != "wall"}
    return walk(terrain, {"free": "-1/25", "hole": "-1", "goal": "1"})


def maze(size: int, random: Random) -> Iterator[Row]:
    """Corridors dug depth first. The only reward is at the room farthest from the first."""
    side = max(2, round(math.sqrt(size / 2)))
    dug: set[Cell] = {(0, 0)}
    path = [(0, 0)]
    farthest = (1, path[0])
    while path:
        y, x = path[-1]
        rooms = [
            room
            for room in ((y - 2, x), (y + 2, x), (y, x - 2), (y, x + 2))
            if room not in dug and min(room) >= 0 and max(room) < 2 * side
        ]
        if not rooms:
            path.pop()
            continue
        room = random.choice(rooms)
        dug |= {room, ((y + room[0]) // 2, (x + room[1]) // 2)}
        path.append(room)
        farthest = max(farthest, (len(path), room))
    terrain = {cell: "goal" if cell == farthest[1] else "free" for cell in sorted(dug)}
    return walk(terrain, {"free": "0", "goal": "1"})


def shares(count: int, total: int, random: Random) -> list[str]:
    """A random distribution with `count` positive entries, in units of 1/total."""
    cuts = [0, *sorted(random.sample(range(1, total), count - 1)), total]
    return [f"{high - low}/{total}" for low, high in itertools.pairwise(cuts)]


def tenths(random: Random) -> str:
    return f"{random.randint(-10, 10)}/10"


def scattered(size: int, actions: int, width: int, total: int, random: Random) -> Iterator[Row]:
    """Each action leads to `width` states drawn from all, so that a factorisation fills in."""
    for state, action in itertools.product(range(size), range(actions)):
        targets = random.sample(range(size), width)
        for target, chance in zip(targets, shares(width, total, random), strict=True):
            yield Row(state, action, target, chance, tenths(random))


def chain(size: int, random: Random) -> Iterator[Row]:
    """A birth-and-death queue, served slowly or quickly: tridiagonal, and slow to mix."""
    for state in range(size):
        arrival = random.randint(20, 40)
        for action in range(2):
            service = random.randint(10, 30) + 20 * action
            reward = tenths(random)
            for step, percent in ((1, arrival), (-1, service), (0, 100 - arrival - service)):
                target = min(max(state + step, 0), size - 1)
                yield Row(state, action, target, f"{percent}/100", reward)


def blocks(size: int, random: Random) -> Iterator[Row]:
    """Unconnected rings of ten with random chords: short values, a huge shared denominator."""
    for block, place in itertools.product(range(size // 10), range(10)):
        reward = str(random.randint(-9, 9))
        targets = ((place + 1) % 10, random.randrange(10))
        for target, chance in zip(targets, shares(2, 100, random), strict=True):
            yield Row(10 * block + place, 0, 10 * block + target, chance, reward)


def cycle(size: int, random: Random) -> Iterator[Row]:
    """A single ring without noise, the worst case for Krylov methods."""
    return (Row(s, 0, (s + 1) % size, "1", str(random.randint(-9, 9))) for s in range(size))


def inventory(size: int, random: Random) -> Iterator[Row]:
    """Order 0, 3, 6 or 9 units, then meet a demand of 0 to 7: a banded matrix with drift."""
    demands = shares(8, 100, random)
    for stock, action in itertools.product(range(size), range(4)):
        held = min(stock + 3 * action, size - 1)
        cost = 100 * (held - stock) + (200 if action else 0) + 100 * stock // size
        for demand, chance in enumerate(demands):
            sold = min(demand, held)
            yield Row(stock, action, held - sold, chance, f"{300 * sold - cost}/100")


def acyclic(size: int, random: Random) -> Iterator[Row]:
    """Every step goes forward by at most eight states, until it leaves the last."""
    for state, action in itertools.product(range(size), range(2)):
        for jump, chance in zip(random.sample(range(1, 9), 3), shares(3, 100, random), strict=True):
            target = min(state + jump, size)
            yield Row(state, action, target, chance, tenths(random), int(target == size))


FAMILIES: dict[str, Callable[[int, Random], Iterator[Row]]] = {
    "grid": lambda size, random: lattice(2, size, random),
    "garnet": lambda size, random: scattered(size, 4, 3, 100, random),
    "chain": chain,
    "blocks": blocks,
    "cycle": cycle,
    "grid3d": lambda size, random: lattice(3, size, random),
    "inventory": inventory,
    "dense": lambda size, random: scattered(size, 2, min(size, 100), 1000, random),
    "acyclic": acyclic,
    "maze": maze,
}


def write_model(file: TextIO, family: str, size: int, seed: int) -> None:
    file.write(",".join(Row._fields) + "\n")
    file.writelines(",".join(map(str, row)) + "\n" for row in FAMILIES[family](size, Random(seed)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("states", type=int, help="about this many, and at least 10")
    parser.add_argument("seed", type=int, nargs="?", default=1)
    options = parser.parse_args()
    write_model(sys.stdout, options.family, options.states, options.seed)
