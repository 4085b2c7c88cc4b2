"""Finds the fastest peer that agrees with rloracle, at one size after another."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

from processes import Contestant, RunError, TimeLimitError, Timing

# A first solve is cold, and short ones are noisy.
LEAST_LIMIT_SECONDS = 0.1


def disagreement(ours: list[str], theirs: list[str], digits: int) -> str | None:
    """Fractions must be equal; decimals may each be off by 10^-digits max(1, |value|)."""
    if len(ours) != len(theirs):
        return f"{len(theirs)} values for {len(ours)} states"
    pairs = zip(ours, theirs, strict=True)
    if digits == 0:
        count = sum(x != y for x, y in pairs)
        return f"{count} fractions differ" if count else None
    if not all(Decimal(y).is_finite() for y in theirs):
        return "values are not finite"
    worst = max(abs(Decimal(x) - Decimal(y)) / abs(Decimal(x)).max(1) for x, y in pairs)
    return f"values differ by {worst:.1e}" if worst > 2 * Decimal(10) ** -digits else None


@dataclass
class Heat:
    """The peers' results on one model. Only those that agree with rloracle have finished."""

    finished: dict[Contestant, float] = field(default_factory=dict)
    stopped: dict[Contestant, float] = field(default_factory=dict)
    faults: dict[Contestant, str] = field(default_factory=dict)

    def ranking(self) -> list[Contestant]:
        return sorted(self.finished, key=self.finished.__getitem__)


def run_heat(
    entrants: list[Contestant],
    solve: Callable[[Contestant, float], Timing],
    check: Callable[[list[str]], str | None],
    limit: float,
    lag: float,
) -> Heat:
    """Stops an entrant at `limit` seconds, or at `lag` times the best time so far."""
    heat = Heat()
    for who in entrants:
        best = min(heat.finished.values(), default=limit)
        allowed = min(limit, max(lag * best, LEAST_LIMIT_SECONDS))
        try:
            timing = solve(who, allowed)
        except TimeLimitError:
            heat.stopped[who] = allowed
            outcome = f"stopped after {allowed:.3g} s"
        except RunError as error:
            outcome = heat.faults[who] = f"failed: {error}"
        else:
            outcome = f"{timing.seconds:.3g} s"
            if difference := check(timing.values):
                outcome = heat.faults[who] = f"DISAGREES after {outcome}: {difference}"
            else:
                heat.finished[who] = timing.seconds
        print(f"  {who}: {outcome}", file=sys.stderr)
    return heat


def qualifiers(pilot: Heat) -> list[Contestant]:
    """Each peer's best method, fastest first. If none finished, the first that was stopped."""
    best: dict[str, Contestant] = {}
    for who in pilot.ranking():
        best.setdefault(who.name, who)
    return list(best.values()) or list(pilot.stopped)[:1]
