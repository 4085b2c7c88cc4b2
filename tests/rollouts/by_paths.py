"""A2C and PPO from their definitions, by listing every path of a rollout. It shares no algorithm
with the product: no recursion runs over advantages, and the steady state is solved for directly.
"""

from collections import defaultdict
from decimal import Decimal, localcontext
from fractions import Fraction as F


def log(x):
    with localcontext(prec=60):
        return F((Decimal(x.numerator) / x.denominator).ln())


def solve(rows):
    """The one solution of consistent equations, each with its right side last."""
    count = len(rows[0]) - 1
    for i in range(count):
        pivot = next(k for k in range(i, len(rows)) if rows[k][i])
        rows[i], rows[pivot] = rows[pivot], rows[i]
        rows[i] = [x / rows[i][i] for x in rows[i]]
        for k, row in enumerate(rows):
            if k != i and row[i]:
                rows[k] = [x - row[i] * y for x, y in zip(row, rows[i], strict=True)]
    return [row[-1] for row in rows[:count]]


class Rollouts:
    """`outcomes` are (state, action, next state, probability, reward, terminated), by index."""

    def __init__(self, outcomes, start, policy, table, discount, lam, n, time_limit, **extra):
        self.outcomes, self.policy, self.table = outcomes, policy, table
        self.start = {(s, 0): p for s, p in enumerate(start) if p}
        self.discount, self.lam, self.n, self.limit = discount, lam, n, time_limit
        self.new, self.clip = extra.get("new_policy", policy), extra.get("clip", F(1, 5))
        self.entropy = extra.get("entropy", 0)
        self.pairs = sorted({(s, a) for s, a, *_ in outcomes})

    def paths(self, place, left):
        """The chance, the steps (state, action, TD error, ends) and the place after them."""
        if left == 0:
            yield F(1), (), place
            return
        state, age = place
        for s, a, after, p, reward, terminated in self.outcomes:
            if s != state or not self.policy[s][a]:
                continue
            error = (
                reward + (0 if terminated else self.discount * self.table[after]) - self.table[s]
            )
            ends = terminated or age + 1 == self.limit
            going = {(after, age + 1 if self.limit else 0): 1}
            for onward, share in (self.start if ends else going).items():
                for chance, steps, last in self.paths(onward, left - 1):
                    yield (
                        self.policy[s][a] * p * share * chance,
                        ((s, a, error, ends), *steps),
                        last,
                    )

    def samples(self, steps):
        for t, (state, action, _, _) in enumerate(steps):
            advantage = 0
            for k, (_, _, error, ends) in enumerate(steps[t:]):
                advantage += (self.discount * self.lam) ** k * error
                if ends:
                    break
            yield state, action, advantage

    def moves(self, place):
        ends = defaultdict(F)
        for chance, _, last in self.paths(place, self.n):
            ends[last] += chance
        return ends

    def beginnings(self, rollouts):
        """Where rollouts begin: the first so many, or for 0 in the long run, with one fate."""
        if rollouts:
            here, total = self.start, defaultdict(F)
            for _ in range(rollouts):
                later = defaultdict(F)
                for place, p in here.items():
                    total[place] += p / rollouts
                    for last, chance in self.moves(place).items():
                        later[last] += p * chance
                here = later
            return total
        places, moves = list(self.start), {}
        for place in places:
            moves[place] = self.moves(place)
            places += [last for last in moves[place] if last not in places]
        rows = [[moves[x].get(y, F(0)) - (x == y) for x in places] + [F(0)] for y in places]
        return dict(zip(places, solve([*rows, [F(1)] * (len(places) + 1)]), strict=True))

    def sample_masses(self, rollouts):
        masses = defaultdict(F)
        for place, p in self.beginnings(rollouts).items():
            for chance, steps, _ in self.paths(place, self.n):
                for sample in self.samples(steps):
                    masses[sample] += p * chance / self.n
        return masses

    def objective(self, masses, new):
        total = F(0)
        for (s, a, advantage), mass in masses.items():
            ratio = new[s][a] / self.policy[s][a]
            kept = min(max(ratio, 1 - self.clip), 1 + self.clip)
            total += mass * min(ratio * advantage, kept * advantage)
        for s in {s for s, _ in self.pairs} if self.entropy else ():
            visits = sum(mass for sample, mass in masses.items() if sample[0] == s)
            total -= visits * self.entropy * sum(p * log(p) for p in new[s] if p)
        return total

    def slope(self, function, policy, state, action):
        """In a logit, by a central difference whose error is near 10^-40."""
        factor = 1 + F(1, 10**20)

        def moved(by):
            row = [p and p * (by if a == action else 1) for a, p in enumerate(policy[state])]
            total = sum(p for p in row if p)
            return [*policy[:state], [p and p / total for p in row], *policy[state + 1 :]]

        return (function(moved(factor)) - function(moved(1 / factor))) / (factor - 1 / factor)

    def gradient(self, masses):
        return [self.slope(lambda x: self.objective(masses, x), self.new, *p) for p in self.pairs]

    def true_objective(self, policy):
        count = len(policy)
        rows = [[F(s == z) for z in range(count)] + [F(0)] for s in range(count)]
        for s, a, after, p, reward, terminated in self.outcomes:
            rows[s][after] -= 0 if terminated else self.discount * policy[s][a] * p
            rows[s][-1] += policy[s][a] * p * reward
        values = solve(rows)
        return sum(p * values[s] for (s, _), p in self.start.items())

    def first_variances(self, rollouts):
        """By pair, of the mean update over the first rollouts, without an entropy bonus."""
        first, second = defaultdict(F), defaultdict(F)
        for place, p in self.start.items():
            for chance, steps, _ in self.paths(place, self.n * rollouts):
                row = defaultdict(F)
                for k in range(0, len(steps), self.n):
                    for s, a, advantage in self.samples(steps[k : k + self.n]):
                        ratio = self.new[s][a] / self.policy[s][a]
                        if ratio > 1 + self.clip if advantage > 0 else ratio < 1 - self.clip:
                            continue
                        for b, new in enumerate(self.new[s]):
                            row[s, b] += ratio * advantage * ((a == b) - new) / len(steps)
                for pair, x in row.items():
                    first[pair] += p * chance * x
                    second[pair] += p * chance * x * x
        return [second[pair] - first[pair] ** 2 for pair in self.pairs]
