"""What the Python peers share. They take the arguments of programs/trial.hpp and answer alike."""

import csv
import json
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Generic, NamedTuple, TypeVar

Number = TypeVar("Number", float, Fraction)
Answer = TypeVar("Answer")


class Trial(NamedTuple):
    method: str
    model: str
    digits: int
    discount: Fraction
    limit: float


def trial_arguments() -> Trial:
    method, model, digits, _threads, discount, limit = sys.argv[1:]
    return Trial(method, model, int(digits), Fraction(discount), float(limit))


@dataclass
class Choice(Generic[Number]):
    """An action's expected reward, its chances of going on to each state, and that of ending."""

    reward: Number
    ending: Number
    onward: dict[int, Number] = field(default_factory=dict)


def read_choices(
    path: str, kind: Callable[[Fraction], Number], uniform: bool = False
) -> list[list[Choice[Number]]]:
    """By state, leaving out the states without actions. `uniform` averages each state's actions."""
    number = cache(lambda text: kind(Fraction(text)))
    zero = number("0")
    with open(path) as file:
        rows = list(csv.reader(file))[1:]
    actions: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        actions[row[0]].add(row[1])
    index = {state: i for i, state in enumerate(sorted(actions, key=int))}
    choices: list[dict[str, Choice[Number]]] = [
        defaultdict(lambda: Choice(zero, zero)) for _ in index
    ]
    for state, action, target, probability, reward, terminated in rows:
        choice = choices[index[state]]["" if uniform else action]
        chance = number(probability) / len(actions[state]) if uniform else number(probability)
        choice.reward += chance * number(reward)
        if terminated == "1":
            choice.ending += chance
        else:
            choice.onward[index[target]] = choice.onward.get(index[target], zero) + chance
    return [list(of_state.values()) for of_state in choices]


def residues(numerator: int, denominator: int) -> str:
    prime = 2**61 - 1
    return f"{numerator % prime}/{denominator % prime}"


def measure(
    trial: Trial,
    solve: Callable[[], Answer],
    to_texts: Callable[[Answer], Iterable[str]],
    prepare: Callable[[], object] = lambda: None,
) -> None:
    """Times `solve` up to five times, or until half a second is spent, and prints the best.

    SIGALRM ends the process if the first solve passes the limit. `prepare` is not timed.
    """
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.5:
        prepare()
        signal.setitimer(signal.ITIMER_REAL, 0 if times else trial.limit)
        start = time.perf_counter()
        latest = solve()
        times.append(time.perf_counter() - start)
        signal.setitimer(signal.ITIMER_REAL, 0)
        answer = latest  # the last answer is freed here, outside the timing
    print(json.dumps({"seconds": min(times), "values": list(to_texts(answer))}))
