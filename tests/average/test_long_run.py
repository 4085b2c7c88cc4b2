"""Average reward, stationary shares and episode lengths of well-known models, from outside."""

import json
import unittest
from fractions import Fraction
from math import comb
from pathlib import Path

import jsonschema
from program import ProgramTest

SCHEMA = json.loads(Path("golden/schema/v1.schema.json").read_text())
RING = [("A", "go", "B", 1, 0), ("B", "go", "C", 1, 0), ("C", "go", "A", 1, 1)]


def access_control():
    """Sutton and Barto, example 10.2; a server just taken may free in the same step."""
    p = Fraction(6, 100)
    for free in range(11):
        for payment in (1, 2, 4, 8):
            for action in ("reject", "accept"):
                taken = int(action == "accept" and free > 0)
                busy = 10 - free + taken
                for freed in range(busy + 1):
                    chance = comb(busy, freed) * p**freed * (1 - p) ** (busy - freed) / 4
                    for offer in (1, 2, 4, 8):
                        after = f"{free - taken + freed}_{offer}"
                        yield f"{free}_{payment}", action, after, chance, payment * taken


def river_swim():
    for s in range(6):
        yield s, "left", max(s - 1, 0), 1, 5 * (s == 0)
    yield from [(0, "right", 0, 0.7, 0), (0, "right", 1, 0.3, 0)]
    for s in range(1, 5):
        yield from [(s, "right", s + d, p, 0) for d, p in ((-1, 0.1), (0, 0.6), (1, 0.3))]
    yield from [(5, "right", 4, 0.7, 0), (5, "right", 5, 0.3, 10000)]


def haddad_monmege(n):
    for s in range(1, 2 * n):
        ends = (n - 1, n + 1) if s == n else (s + (1 if s > n else -1), n)
        yield from [(s, "go", end, 0.5, int(end == 0)) for end in ends]


class LongRun(ProgramTest):
    def model(self, rows):
        lines = ["state,action,next_state,probability,reward"]
        return self.write("model.csv", "\n".join(lines + [",".join(map(str, r)) for r in rows]))

    def start(self, state):
        return "--start", self.write("start.csv", f"state,probability\n{state},1\n")

    def proven(self, *arguments):
        """The exact golden file, once it and one with digits have passed."""
        path = self.folder / "golden.json"
        for accuracy in (["--digits", 12], ["--exact"]):
            self.run_program("golden", *arguments, *accuracy, "--out", path)
            self.run_program("verify", path)
            golden = json.loads(path.read_text())
            jsonschema.validate(golden, SCHEMA)
        return golden

    def refusal(self, *arguments):
        return self.run_program("solve", *arguments, status=2).stderr

    def test_ring(self):
        golden = self.proven(self.model(RING), "--average")
        self.assertEqual(golden["gain"]["exact"], ["1/3"] * 3)
        self.assertEqual(golden["bias"]["exact"], ["-1/3", "0", "1/3"])
        golden = self.proven(self.model(RING), "--show", "stationary")
        self.assertEqual(golden["stationary"]["exact"], ["1/3"] * 3)

    def test_access_control(self):
        model = self.model(access_control())
        golden = self.proven(model, "--average", "--policy", "optimal")
        self.assertAlmostEqual(golden["gain"]["float"][0], 2.747641950572, places=11)
        policy = dict(zip(golden["states"], golden["policy"], strict=True))
        self.assertEqual([policy["3_2"], policy["4_2"]], ["reject", "accept"])
        uniform = self.run_json("solve", model, "--average")
        self.assertAlmostEqual(uniform["gain"]["float"][0], 1.698242, places=6)

    def test_river_swim(self):
        golden = self.proven(self.model(river_swim()), "--average", "--policy", "optimal")
        self.assertEqual(golden["gain"]["exact"], ["72900/109"] * 6)
        self.assertEqual(golden["optimal_actions"], [["right"]] * 6)

    def test_a_chain_that_takes_astronomically_long(self):
        model = self.model(haddad_monmege(70))
        show = ("--show", "episode_length,variance,stationary")
        golden = self.proven(model, "--gamma", 1, *self.start(70), *show)
        self.assertEqual(golden["episode_length"]["exact"][70], str(3 * 2**69 - 2))
        self.assertEqual(golden["variance"]["exact"][70], "1/4")

    def test_random_walk_shares_its_steps_as_a_tent(self):
        model = self.model((s, "go", s + d, 0.5, 0) for s in range(1, 6) for d in (-1, 1))
        golden = self.proven(model, *self.start(3), "--show", "stationary")
        tent = ["0", "1/9", "2/9", "1/3", "2/9", "1/9", "0"]
        self.assertEqual(golden["stationary"]["exact"], tent)
        self.assertIn("--start", self.refusal(model, "--show", "stationary"))
        both = self.refusal(model, *self.start(3), "--average", "--show", "stationary")
        self.assertIn("restart", both)

    def test_a_strong_drift_needs_no_long_return(self):
        moves = [(max(s - 1, 0), min(s + 1, 4999)) for s in range(5000)]
        rows = [(s, "go", back, 0.1, 0) for s, (back, _) in enumerate(moves)]
        rows += [(s, "go", on, 0.9, 1) for s, (_, on) in enumerate(moves)]
        solved = self.run_json(
            "solve", self.model(rows), "--average", "--digits", 20, "--show", "stationary"
        )
        self.assertAlmostEqual(solved["stationary"]["float"][-1], 8 / 9, places=15)

    def test_the_bias_decides_between_loops_of_equal_gain(self):
        rows = [("a", "stay", "a", 1, 0), ("a", "go", "b", 1, 1), ("b", "back", "a", 1, -1)]
        golden = self.proven(self.model(rows), "--average", "--policy", "optimal")
        self.assertEqual(golden["bias"]["exact"], ["1/2", "-1/2"])
        self.assertEqual(golden["policy"], ["go", "back"])
        self.assertEqual(golden["optimal_actions"][0], ["stay", "go"])

    def test_refusals_name_the_cause(self):
        ring = self.model(RING)
        for options, cause in [
            (["--average", "--gamma", 0.9], "no discount"),
            (["--average", "--horizon", 3], "--horizon"),
            (["--average", "--show", "variance"], "not offered"),
            (["--gamma", 0.9, "--show", "gain"], "give --average"),
            (["--show", "episode_length"], "'A'"),
        ]:
            self.assertIn(cause, self.refusal(ring, *options))


if __name__ == "__main__":
    unittest.main()
