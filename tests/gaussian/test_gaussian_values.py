"""Recomputes a Gaussian policy's quantities from the settings alone, by other means.

J comes from the state's first two moments, its gradient from differences, and REINFORCE's moments
from multiplying out polynomials in the noise.
"""

import json
import random
import unittest
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

from program import ProgramTest


def exact(entry):
    if isinstance(entry, dict):
        return exact(entry["exact"])
    return [exact(x) for x in entry] if isinstance(entry, list) else Fraction(entry)


def flat(entry):
    return [y for x in entry for y in flat(x)] if isinstance(entry, list) else [entry]


def task_of(settings):
    task = {name: exact(entry) for name, entry in settings.items() if name != "task"}
    if settings["task"] == "lqr":
        return task | {"target": [0] * len(task["std"])}
    empty = ["dynamics", "control", "state_cost", "noise", "start_mean", "start_covariance"]
    own = {"action_cost": task["cost"], "offset": task["mean"], "gain": [[] for _ in task["std"]]}
    return task | own | {name: [] for name in empty} | {"gamma": 1, "horizon": 1}


def step(task, moment):
    """The expected reward and the next E[y y'], both linear in E[y y'] for y = (x, 1)."""
    n, m = len(task["dynamics"]), len(task["std"])
    size = n + 1

    def covary(f, g):
        """Of two forms in y and the actions' standard noise."""
        shared = sum(f[i] * moment[i][j] * g[j] for i, j in product(range(size), repeat=2))
        return shared + moment[n][n] * sum(f[k] * g[k] for k in range(size, size + m))

    y = [[int(i == j) for j in range(size + m)] for i in range(size)]
    a = [
        [*task["gain"][i], task["offset"][i], *(task["std"][i] * (i == j) for j in range(m))]
        for i in range(m)
    ]
    miss = [[c - task["target"][i] * (k == n) for k, c in enumerate(a[i])] for i in range(m)]
    cost = sum(
        matrix[i][j] * covary(forms[i], forms[j])
        for matrix, forms in [(task["state_cost"], y), (task["action_cost"], miss)]
        for i, j in product(range(len(matrix)), repeat=2)
    )
    after = [
        [
            sum(c * f[k] for c, f in zip(own + pushed, y[:n] + a, strict=True))
            for k in range(size + m)
        ]
        for own, pushed in zip(task["dynamics"], task["control"], strict=True)
    ] + [y[n]]
    following = [[covary(f, g) for g in after] for f in after]
    for i, j in product(range(n), repeat=2):
        following[i][j] += moment[n][n] * task["noise"][i][j]
    return -cost, following


def objective(task):
    mean, gamma = [*task["start_mean"], 1], task["gamma"]
    moment = [[x * y for y in mean] for x in mean]
    for i, j in product(range(len(mean) - 1), repeat=2):
        moment[i][j] += task["start_covariance"][i][j]
    if "horizon" in task:
        total = 0
        for t in range(int(task["horizon"])):
            reward, moment = step(task, moment)
            total += gamma**t * reward
        return total
    # The discounted sum of moments solves X = X0 + gamma step(X), entry by entry.
    size = len(mean)
    cells = list(product(range(size), repeat=2))
    units = [[[int((i, j) == cell) for j in range(size)] for i in range(size)] for cell in cells]
    rewards, images = zip(*(step(task, unit) for unit in units), strict=True)
    rows = [
        [unit[i][j] - gamma * image[i][j] for unit, image in zip(units, images, strict=True)]
        + [moment[i][j]]
        for i, j in cells
    ]
    for k in range(len(rows)):
        rows.insert(k, rows.pop(next(i for i in range(k, len(rows)) if rows[i][k])))
        top = [x / rows[k][k] for x in rows[k]]
        rows = [[x - row[k] * y for x, y in zip(row, top, strict=True)] for row in rows]
        rows[k] = top
    return sum(reward * row[-1] for reward, row in zip(rewards, rows, strict=True))


def slopes(task, name):
    h = Fraction(1, 10**40)
    for numbers in task[name] if name == "gain" else [task[name]]:
        for k, value in enumerate(numbers):
            numbers[k] = value + h
            above = objective(task)
            numbers[k] = value - h
            yield (above - objective(task)) / (2 * h)
            numbers[k] = value


# A polynomial maps sorted tuples of (source, entry) to coefficients. Sources are independent.


def times(p, q):
    result = defaultdict(int)
    for (u, x), (v, y) in product(p.items(), q.items()):
        result[tuple(sorted(u + v))] += x * y
    return result


def combined(weights, polynomials):
    result = defaultdict(int)
    for weight, polynomial in zip(weights, polynomials, strict=True):
        for term, x in polynomial.items():
            result[term] += weight * x
    return {term: x for term, x in result.items() if x}


def reinforce_moments(task):
    """The mean and the variance of each column: gains, offsets, log deviations."""
    n, m, steps = len(task["dynamics"]), len(task["std"]), int(task["horizon"])
    gamma, one, covariances = task["gamma"], {(): 1}, []

    def draw(covariance):
        covariances.append(covariance)
        return [{((len(covariances) - 1, i),): 1} for i in range(len(covariance))]

    @cache
    def paired(term):
        if not term:
            return 1
        (source, i), rest = term[0], term[1:]
        return sum(
            covariances[source][i][j] * paired(rest[:k] + rest[k + 1 :])
            for k, (other, j) in enumerate(rest)
            if other == source
        )

    z = draw(task["start_covariance"])
    x = [combined([task["start_mean"][i], 1], [one, z[i]]) for i in range(n)]
    rewards, scores = [], []
    for _ in range(steps):
        z = [draw([[1]])[0] for _ in range(m)]
        a = [
            combined([*task["gain"][i], task["offset"][i], task["std"][i]], [*x, one, z[i]])
            for i in range(m)
        ]
        miss = [combined([1, -task["target"][i]], [a[i], one]) for i in range(m)]
        squares = [times(f, g) for forms in (x, miss) for f, g in product(forms, repeat=2)]
        rewards.append(combined(flat([task["state_cost"], task["action_cost"]]), squares))
        by_mean = [combined([1 / task["std"][i]], [z[i]]) for i in range(m)]
        by_deviation = [combined([1, -1], [times(f, f), one]) for f in z]
        scores.append([times(f, g) for f in by_mean for g in x] + by_mean + by_deviation)
        w = draw(task["noise"])
        x = [
            combined([*task["dynamics"][i], *task["control"][i], 1], [*x, *a, w[i]])
            for i in range(n)
        ]
    weights = [
        combined(
            [-(gamma**u) for u in range(t, steps)] + [-(gamma**t) * task["baseline"]],
            [*rewards[t:], one],
        )
        for t in range(steps)
    ]
    for column in zip(*scores, strict=True):
        row = combined([1] * steps, list(map(times, column, weights)))
        # Two terms have a mean together only if they are odd in the same sources.
        alike = defaultdict(dict)
        for term, c in row.items():
            sources = [source for source, _ in term]
            alike[frozenset(s for s in sources if sources.count(s) % 2)][term] = c
        mean = sum(c * paired(term) for term, c in row.items())
        square = sum(c * paired(term) for p in alike.values() for term, c in times(p, p).items())
        yield mean, square - mean * mean


def random_matrix(rng, height, width):
    return [[Fraction(rng.randint(-4, 4), 8) for _ in range(width)] for _ in range(height)]


def text(rows):
    return ";".join(",".join(map(str, row)) for row in rows)


class GaussianValues(ProgramTest):
    def agrees(self, sheet):
        task = task_of(sheet["settings"])
        found = {
            name.replace("_mean", "_offset"): flat(exact(entry))
            for name, entry in sheet["results"].items()
        }
        self.assertEqual(found["J"], [objective(task)])
        for name in ("gain", "offset", "std"):
            for x, y in zip(found.get(f"gradient_{name}", []), slopes(task, name), strict=True):
                self.assertLess(abs(x - y), Fraction(1, 10**60))
        for kind, order in [("gradient", 1), ("variance", 2)][: 1 + ("horizon" in task)]:
            scaled = [x * s**order for x, s in zip(found[f"{kind}_std"], task["std"], strict=True)]
            self.assertEqual(found[f"{kind}_log_std"], scaled)
        if "horizon" in task:
            gradients, variances = (
                flat([found.get(f"{kind}_{name}", []) for name in ("gain", "offset", "log_std")])
                for kind in ("gradient", "variance")
            )
            stated = list(zip(gradients, variances, strict=True))
            self.assertEqual(stated, list(reinforce_moments(task)))

    def test_the_golden_files(self):
        paths = sorted(Path("golden/methods/gaussian").glob("*.json"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                self.agrees(json.loads(path.read_text()))

    def test_a_wrong_number_is_noticed(self):
        for name in ("gradient_std", "variance_mean"):
            sheet = self.run_json("gaussian", "bandit")
            sheet["results"][name]["exact"][1] += "1"
            with self.assertRaises(AssertionError):
                self.agrees(sheet)

    def test_random_regulators(self):
        rng = random.Random(0)
        for n, m, horizon in [(1, 1, 4), (1, 2, 3), (3, 1, 2), (1, 1, 0), (2, 2, 0), (3, 1, 0)]:
            shapes = {"dynamics": (n, n), "control": (n, m), "gain": (m, n), "offset": (1, m)}
            shapes |= {"state-cost": (n, n), "action-cost": (m, m), "start-mean": (1, n)}
            options = {name: text(random_matrix(rng, *shape)) for name, shape in shapes.items()}
            for name, rank in [("noise", 1), ("start-covariance", n)]:
                root = random_matrix(rng, n, rank)
                square = [[sum(map(Fraction.__mul__, f, g)) for g in root] for f in root]
                options[name] = text(square)
            options |= {"std": text([[Fraction(rng.randint(1, 9), 4) for _ in range(m)]])}
            options |= {"gamma": "2/3", "horizon": horizon} | ({"baseline": 3} if horizon else {})
            given = [f"--{name}={value}" for name, value in options.items()]
            with self.subTest(given):
                self.agrees(self.run_json("gaussian", "lqr", *given))

    def test_one_dimension_by_hand(self):
        # With r = -z², the rows are -z³ and -z²(z² - 1), and E z⁴, z⁶, z⁸ = 3, 15, 105.
        results = self.run_json("gaussian", "bandit", "--target", "0")["results"]
        self.assertEqual(exact(results["gradient_log_std"]), [-2])
        self.assertEqual(exact(results["variance_mean"]), [15])
        self.assertEqual(exact(results["variance_log_std"]), [105 - 2 * 15 + 3 - 4])

    def test_stability_is_decided_exactly(self):
        below = 1 - Fraction(1, 10**30)
        # Each has the spectral radius 2. Among them are a rotation and a Jordan block.
        for dynamics in ["-2", "6/5,-8/5;8/5,6/5", "2,100;0,2", "1/2,0;7,2", "0,4;1,0"]:
            control = ";".join("1" for _ in dynamics.split(";"))
            call = ["gaussian", "lqr", "--dynamics", dynamics, "--control", control, "--gamma"]
            self.assertLess(exact(self.run_json(*call, below / 4)["results"]["J"]), -(10**29))
            for gamma in (Fraction(1, 4), 1 / below / 4, "0.9"):
                self.assertIn("not stable", self.run_program(*call, gamma, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
