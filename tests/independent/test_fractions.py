"""Solves each stored exact golden file again, with nothing but Python's fractions."""

import json
import unittest
from fractions import Fraction
from pathlib import Path

FILES = sorted(Path("golden/data").glob("v*/*/*.json"))


def outcomes_by_pair(model):
    table = {}
    for state, action, following, probability, reward, ends in model["outcomes"]:
        row = (None if ends else following, Fraction(probability), Fraction(reward))
        table.setdefault(state, {}).setdefault(action, []).append(row)
    return table


def policy_of(golden, table):
    policy = golden["question"]["policy"]
    if policy == "uniform":
        return {s: {a: Fraction(1, len(table[s])) for a in table[s]} for s in table}
    if policy == "optimal":
        policy = dict(zip(golden["states"], golden["policy"], strict=True))
    shares = {s: {policy[s]: 1} if isinstance(policy[s], str) else policy[s] for s in table}
    return {s: {a: Fraction(x) for a, x in shares[s].items()} for s in table}


def evaluate(table, policy, discount):
    """Eliminates the states one by one from v(s) = constant + Σ weight · v(other)."""
    rows = {s: {None: Fraction(0)} for s in table}
    for s, row in rows.items():
        for action, share in policy[s].items():
            for following, p, r in table[s][action]:
                row[None] += share * p * r
                if following is not None:
                    row[following] = row.get(following, 0) + discount * share * p
    for s, row in rows.items():
        stay = row.pop(s, 0)
        if stay == 1:  # the last state of a closed class, which must pay nothing
            assert not any(row.values())
            continue
        for key in row:
            row[key] /= 1 - stay
        for other in rows.values():
            if weight := other.pop(s, 0):
                for key, x in row.items():
                    other[key] = other.get(key, 0) + weight * x
    return {s: row[None] for s, row in rows.items()}


class StoredValues(unittest.TestCase):
    def test_v_and_q(self):
        goldens = {path: json.loads(path.read_text()) for path in FILES}
        exact = {path: golden for path, golden in goldens.items() if "exact" in golden.get("v", {})}
        self.assertGreater(len(exact), 70)
        for path, golden in exact.items():
            with self.subTest(path):
                self.confirm(golden)

    def test_average_reward(self):
        """With one recurrent class, g + h = r + Ph settles the gain g."""
        goldens = [json.loads(path.read_text()) for path in FILES]
        average = [golden for golden in goldens if "exact" in golden.get("gain", {})]
        self.assertGreater(len(average), 4)
        for golden in average:
            table = outcomes_by_pair(golden["model"])
            (gain,) = map(Fraction, set(golden["gain"]["exact"]))
            h = dict(zip(golden["states"], map(Fraction, golden["bias"]["exact"]), strict=True))
            for s, shares in policy_of(golden, table).items():
                q = {a: sum(p * (r + h[to]) for to, p, r in rows) for a, rows in table[s].items()}
                self.assertEqual(gain + h[s], sum(share * q[a] for a, share in shares.items()))
                if golden["question"]["policy"] == "optimal":
                    self.assertEqual(gain + h[s], max(q.values()))

    def confirm(self, golden):
        table = outcomes_by_pair(golden["model"])
        discount = Fraction(golden["question"]["discount"])
        v = evaluate(table, policy_of(golden, table), discount)
        for i, s in enumerate(golden["states"]):
            q = {
                action: sum(p * (r + discount * v.get(following, 0)) for following, p, r in rows)
                for action, rows in table.get(s, {}).items()
            }
            self.assertEqual(golden["v"]["exact"][i], str(v.get(s, 0)))
            self.assertEqual(golden["v"]["float"][i], float(v.get(s, 0)))
            expected = [str(q[a]) if a in q else None for a in golden["actions"]]
            self.assertEqual(golden["q"]["exact"][i], expected)
            if q and golden["question"]["policy"] == "optimal":
                self.assertEqual(v[s], max(q.values()))


if __name__ == "__main__":
    unittest.main()
