"""Solves every committed exact golden file again, with nothing but Python's fractions.

A file that names its model has no rows, so the program is asked to export them. Files of
enclosures state no fraction, and are listed as skipped.
"""

import json
import os
import subprocess
import unittest
from fractions import Fraction
from pathlib import Path

DATA = Path("golden/data")


def table_of(model):
    """{state: {action: [(next state, or None if the episode ends, probability, reward)]}}"""
    if "case" in model:
        settings = ",".join(f"{key}={x}" for key, x in model["parameters"].items())
        name = f"{model['case']}:{settings}".rstrip(":")
        model = json.loads(
            subprocess.check_output([os.environ["RLORACLE"], "cases", name, "--json"])
        )
    table = {row[0]: {} for row in model["outcomes"]}
    for s, a, to, p, r, ends in model["outcomes"]:
        row = (to if to in table and not ends else None, Fraction(p), Fraction(r))
        table[s].setdefault(a, []).append(row)
    return table


def chain_of(golden, table):
    """Each state's outcomes under the file's policy."""
    policy = golden["question"]["policy"]
    if policy == "uniform":
        policy = {s: dict.fromkeys(table[s], Fraction(1, len(table[s]))) for s in table}
    elif policy == "optimal":
        policy = dict(zip(golden["states"], golden["policy"], strict=True))
    chain = {}
    for s in table:
        shares = {policy[s]: 1} if isinstance(policy[s], str) else policy[s]
        rows = [(to, p * Fraction(x), r) for a, x in shares.items() for to, p, r in table[s][a]]
        assert sum(p for _, p, _ in rows) == 1
        chain[s] = [row for row in rows if row[1]]
    return chain


def reached(chain, s):
    found, new = set(), {s}
    while new:
        found |= new
        new = {to for t in new for to, _, _ in chain.get(t, [])} - found
    return found


def solve(chain, b, discount=1, cut=None):
    """The only x with x = b + discount P x, where a step into `cut` or off the chain ends."""
    rows = {s: {None: Fraction(b[s])} for s in reversed(chain)}  # later states first: less fill
    for s, row in rows.items():
        for to, p, _ in chain[s]:
            if to in chain and to != cut:
                row[to] = row.get(to, 0) + discount * p
    for s, row in rows.items():
        pivot = 1 - row.pop(s, 0)
        assert pivot, "the equations have no unique solution"
        row.update({key: x / pivot for key, x in row.items()})
        for other in rows.values():
            if weight := other.pop(s, 0):
                other.update({key: other.get(key, 0) + weight * x for key, x in row.items()})
    return {s: row[None] for s, row in rows.items()}


def gain_and_bias(chain, b):
    """By the cycles through a state that all others reach. The bias has the long-run mean 0."""
    home = min(set.intersection(*(reached(chain, s) for s in chain)))
    steps = solve(chain, dict.fromkeys(chain, 1), cut=home)[home]
    gain = solve(chain, b, cut=home)[home] / steps
    h = solve(chain, {s: b[s] - gain for s in chain}, cut=home)
    mean = solve(chain, h, cut=home)[home] / steps
    return gain, {s: x - mean for s, x in h.items()}


def endless_states(table, pairs):
    """Those to which these pairs can keep returning for ever."""
    chain = {s: [row for a in table[s] if (s, a) in pairs for row in table[s][a]] for s in table}
    reach = {s: reached(chain, s) for s in table}
    kept = {(s, a) for s, a in pairs if all(s in reach.get(to, ()) for to, _, _ in table[s][a])}
    return {s for s, _ in pairs} if kept == pairs else endless_states(table, kept)


def backup(rows, x, discount=1):
    return sum(p * (r + discount * x.get(to, 0)) for to, p, r in rows)


def confirm(golden):
    table, discount = table_of(golden["model"]), Fraction(golden["question"]["discount"])
    chain, states = chain_of(golden, table), golden["states"]
    rewards = {s: backup(rows, {}) for s, rows in chain.items()}
    if average := "gain" in golden:
        gain, v = gain_and_bias(chain, rewards)
        assert golden["gain"]["exact"] == [str(gain)] * len(states)
    else:
        # States that can never be paid are worth 0. At discount 1, all others must be left.
        paid = {s for s, rows in chain.items() if any(r for _, _, r in rows)}
        live = {s: rows for s, rows in chain.items() if s in paid or paid & reached(chain, s)}
        gain, v = 0, dict.fromkeys(chain, 0) | solve(live, rewards, discount)
    q = {(s, a): backup(table[s][a], v, discount) - gain for s in table for a in table[s]}

    stated = golden["bias" if average else "v"]
    assert stated["exact"] == [str(v.get(s, 0)) for s in states]
    assert stated["float"] == [float(v.get(s, 0)) for s in states]
    for key, form in (("exact", str), ("float", float)) if "q" in golden else ():
        rows = [[form(q[s, a]) if (s, a) in q else None for a in golden["actions"]] for s in states]
        assert golden["q"][key] == rows
    if golden["question"]["policy"] != "optimal":
        return

    assert all(x <= v[s] for (s, _), x in q.items()), "an action is better"
    tied = {(s, a) for (s, a), x in q.items() if x == v[s]}
    if average:  # among the ties, the next term of the expansion decides the bias
        _, y = gain_and_bias(chain, {s: -x for s, x in v.items()})
        assert all(sum(p * y[to] for to, p, _ in table[s][a]) <= v[s] + y[s] for s, a in tied)
    elif discount == 1:
        assert all(v[s] >= 0 for s in endless_states(table, tied)), "never ending is better"


class StoredValues(unittest.TestCase):
    def test_every_exact_file(self):
        goldens = {path: json.loads(path.read_text()) for path in sorted(DATA.glob("v*/*/*.json"))}
        skipped = [path for path, golden in goldens.items() if "digits" in golden]
        print("Skipped, as they hold enclosures:", *skipped, sep="\n  ")
        self.assertLess(len(skipped), len(goldens) / 2)
        for path in goldens.keys() - skipped:
            with self.subTest(path):
                confirm(goldens[path])

    def test_wrong_files_are_rejected(self):
        for asked, action, stay, v, message in [
            ("optimal", "leave", 0, -1, "never ending is better"),  # though v = max q
            ("optimal", "leave", 1, -1, "an action is better"),
            ("optimal", "stay", 0, 5, "^$"),  # any number solves v = 0 + v
            ({"s": "stay"}, None, 1, 0, "no unique solution"),
        ]:
            outcomes = [["s", "stay", "s", 1, stay, False], ["s", "leave", "s", 1, -1, True]]
            golden = {"question": {"discount": 1, "policy": asked}, "model": {"outcomes": outcomes}}
            golden |= {"states": ["s"], "policy": [action], "v": {"exact": [str(v)], "float": [v]}}
            self.assertRaisesRegex(AssertionError, message, confirm, golden)


if __name__ == "__main__":
    unittest.main()
