"""Recomputes the golden data of `derivatives` and `trpo` by finite differences in 150 digits.

No policy gradient theorem and no formula for the Fisher matrix is used.
"""

import decimal
import json
import unittest
from decimal import Decimal
from pathlib import Path

decimal.getcontext().prec = 150
STEP = Decimal("1e-25")
NEAR = Decimal("1e-29")


def number(text):
    top, _, bottom = str(text).partition("/")
    return Decimal(top) / Decimal(bottom or 1)


def flat(nested):
    return [x for part in nested for x in flat(part)] if isinstance(nested, list) else [nested]


def dot(x, y):
    return sum(a * b for a, b in zip(x, y, strict=True))


def slopes(function, point):
    def moved(k, by):
        return function([x + by * (i == k) for i, x in enumerate(point)])

    return [(moved(k, STEP) - moved(k, -STEP)) / (2 * STEP) for k in range(len(point))]


def conjugate_gradients(matrix, right):
    x, residual, direction = [0] * len(right), right, right
    while (size := dot(residual, residual)) > Decimal("1e-80"):
        image = [dot(row, direction) for row in matrix]
        share = size / dot(direction, image)
        x = [a + share * b for a, b in zip(x, direction, strict=True)]
        residual = [a - share * b for a, b in zip(residual, image, strict=True)]
        kept = dot(residual, residual) / size
        direction = [a + kept * b for a, b in zip(residual, direction, strict=True)]
    return x


class Sheet:
    def __init__(self, path):
        self.file = json.loads(path.read_text())
        self.settings, self.results = self.file["settings"], self.file["results"]
        self.states, self.actions = self.file["model"]["states"], self.file["model"]["actions"]
        cells = [(s, a) for s in self.states for a in self.actions]
        given = flat(self.settings["policy"]["exact"])
        self.pairs = [pair for pair, x in zip(cells, given, strict=True) if x is not None]
        self.policy, self.gamma = self.setting("policy"), self.setting("gamma")[0]
        self.features = [[Decimal(pair == other) for other in self.pairs] for pair in self.pairs]
        if "jacobian" in self.settings:
            rows = self.settings["jacobian"]["exact"]
            self.features = [
                [number(x) for x in rows[self.states.index(s)][self.actions.index(a)]]
                for s, a in self.pairs
            ]
        if "features" in self.settings:
            rows = dict(zip(self.states, self.settings["features"]["exact"], strict=True))
            self.features = [
                [number(x) * (a == b) for b in self.actions for x in rows[s]] for s, a in self.pairs
            ]

    def setting(self, name):
        return [number(x) for x in flat(self.settings[name]["exact"]) if x is not None]

    def value(self, policy, bonus=None):
        """J by elimination. A bonus by pair takes the place of the rewards."""
        size = len(self.states)
        rows = [[Decimal(i == j) for j in range(size + 1)] for i in range(size)]
        for state, action, after, chance, reward, *ends in self.file["model"]["outcomes"]:
            pair, row = self.pairs.index((state, action)), rows[self.states.index(state)]
            weight = policy[pair] * number(chance)
            row[size] += weight * (bonus[pair] if bonus else number(reward))
            row[self.states.index(after)] -= 0 if any(ends) else self.gamma * weight
        for i in range(size):
            rows[i] = [x / rows[i][i] for x in rows[i]]
            for j in set(range(size)) - {i}:
                rows[j] = [x - rows[j][i] * y for x, y in zip(rows[j], rows[i], strict=True)]
        return dot(self.setting("start"), [row[size] for row in rows])

    def shifted(self, policy, logits):
        shares = [p * Decimal(x).exp() for p, x in zip(policy, logits, strict=True)]
        totals = {s: dot(shares, [t == s for t, _ in self.pairs]) for s in self.states}
        return [x / totals[s] for x, (s, _) in zip(shares, self.pairs, strict=True)]

    def moved(self, policy, weights):
        return self.shifted(policy, [dot(row, weights) for row in self.features])

    def state_weights(self):
        visits = {s: self.value(self.policy, [t == s for t, _ in self.pairs]) for s in self.states}
        return [visits[s] / sum(visits.values()) for s, _ in self.pairs], sum(visits.values())

    def first_order_gain(self, new):
        """The surrogate is J's derivative along the line from the old policy to the new."""
        towards = [b - a for a, b in zip(self.policy, new, strict=True)]
        return dot(slopes(self.value, self.policy), towards)


def divergence(weights, p, q):
    return sum(w * a * (a / b).ln() for w, a, b in zip(weights, p, q, strict=True) if a)


class PolicyData(unittest.TestCase):
    def expect(self, sheet, name, values):
        entry = sheet.results[name]
        for end in ("lower", "upper"):
            stated = [number(x) for x in flat(entry.get(end, entry.get("exact"))) if x is not None]
            for x, y in zip(stated, flat(values), strict=True):
                self.assertLess(abs(x - y), NEAR * max(1, abs(y)), name)

    def sheets(self, method):
        paths = sorted(Path("golden/methods", method).glob("*.json"))
        self.assertTrue(paths)
        return [Sheet(path) for path in paths]

    def check_derivatives(self, sheet):
        zeros = [0] * len(sheet.features[0])
        weights = sheet.setting("weights") if "weights" in sheet.settings else zeros
        policy = sheet.moved(sheet.policy, weights)
        self.expect(sheet, "J", sheet.value(policy))
        self.expect(sheet, "by_probability", slopes(sheet.value, policy))
        by_logit = slopes(lambda x: sheet.value(sheet.shifted(policy, x)), [0] * len(policy))
        self.expect(sheet, "by_logit", by_logit)
        if "by_parameter" in sheet.results:
            by_parameter = slopes(lambda x: sheet.value(sheet.moved(policy, x)), zeros)
            self.expect(sheet, "by_parameter", by_parameter)

    def check_comparison(self, sheet):
        old, new = sheet.policy, sheet.setting("new_policy")
        for name in ("difference", "advantage_sum"):
            self.expect(sheet, name, sheet.value(new) - sheet.value(old))
        self.expect(sheet, "predicted_gain", sheet.first_order_gain(new))
        self.expect(sheet, "reversed_kl", divergence(sheet.state_weights()[0], new, old))
        self.assertEqual(sheet.results["kl"] == "infinite", 0 in new)

    def check_step(self, sheet):
        old, zeros = sheet.policy, [0] * len(sheet.features[0])
        weights, length = sheet.state_weights()
        limit, damping, shrink = (sheet.setting(x)[0] for x in ("kl_limit", "damping", "shrink"))

        def kl(step):
            both = [old, sheet.moved(old, step)]
            return divergence(weights, *both[:: -1 if sheet.settings["reversed_kl"] else 1])

        gradient = [x / length for x in slopes(lambda x: sheet.value(sheet.moved(old, x)), zeros)]
        fisher = [slopes(lambda x, k=k: slopes(kl, x)[k], zeros) for k in range(len(zeros))]
        damped = [[x + damping * (i == j) for j, x in enumerate(r)] for i, r in enumerate(fisher)]
        direction = conjugate_gradients(damped, gradient)
        full = (2 * limit / dot(direction, gradient)).sqrt()
        tried, taken = [], zeros
        for k in range(sheet.settings["tries"]):
            step = [full * shrink**k * x for x in direction]
            tried.append((kl(step), sheet.first_order_gain(sheet.moved(old, step)) / length))
            if tried[-1][0] <= limit and tried[-1][1] > 0:
                taken = step
                break
        self.assertEqual(sheet.results["accepted"], taken is not zeros)
        expected = dict(gradient=gradient, fisher=fisher, natural_gradient=direction, step=taken)
        expected |= dict(full_length=full, new_policy=sheet.moved(old, taken), kl=kl(taken))
        expected |= dict(tried_kl=[x for x, _ in tried], tried_gain=[x for _, x in tried])
        for name, values in expected.items():
            self.expect(sheet, name, values)

    def test_derivatives(self):
        for sheet in self.sheets("derivatives"):
            self.check_derivatives(sheet)

    def test_trpo(self):
        for sheet in self.sheets("trpo"):
            (self.check_comparison if "new_policy" in sheet.settings else self.check_step)(sheet)

    def test_a_changed_number_is_noticed(self):
        sheet = self.sheets("derivatives")[0]
        sheet.results["by_probability"]["exact"][0][0] += "1"
        self.assertRaises(AssertionError, self.check_derivatives, sheet)


if __name__ == "__main__":
    unittest.main()
