"""The benchmarks' models are well formed, and a peer's time counts only if its answer is right."""

import contextlib
import io
import sys
import unittest
from collections import Counter
from fractions import Fraction
from pathlib import Path
from random import Random

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools" / "benchmarks"))

from models import FAMILIES
from processes import Contestant, TimeLimitError, Timing
from race import disagreement, qualifiers, run_heat


class Models(unittest.TestCase):
    def test_every_family_is_a_seeded_model_of_about_the_size_asked(self):
        for name, family in FAMILIES.items():
            with self.subTest(name):
                rows = list(family(200, Random(1)))
                self.assertEqual(rows, list(family(200, Random(1))))
                self.assertNotEqual(rows, list(family(200, Random(2))))
                sums = Counter()
                for row in rows:
                    sums[row.state, row.action] += Fraction(row.probability)
                self.assertEqual(set(sums.values()), {1})
                states = {row.state for row in rows}
                self.assertAlmostEqual(len(states), 200, delta=30)
                self.assertTrue(all(row.terminated or row.next_state in states for row in rows))


class Races(unittest.TestCase):
    def test_answers_agree_only_to_the_digits_asked(self):
        self.assertIsNone(disagreement(["1/3"], ["1/3"], 0))
        self.assertIsNone(disagreement(["1." + "0" * 55], ["1." + "0" * 50 + "9"], 50))
        self.assertIsNotNone(disagreement(["1/3"], ["1/4"], 0))
        self.assertIsNotNone(disagreement(["1." + "0" * 55], ["1." + "0" * 49 + "3"], 50))
        self.assertIsNotNone(disagreement(["1"], ["nan"], 10))
        self.assertIsNotNone(disagreement(["1"], [], 10))

    def test_a_quick_wrong_answer_neither_wins_nor_stops_the_others(self):
        wrong, good, best, slow = (Contestant(name, str(i)) for i, name in enumerate("ABBC"))
        seconds = {wrong: 0.01, good: 2, best: 1, slow: 4}

        def solve(who, limit):
            if seconds[who] > limit:
                raise TimeLimitError
            return Timing(seconds[who], ["2/1" if who == wrong else "1/1"])

        with contextlib.redirect_stderr(io.StringIO()):
            heat = run_heat(list(seconds), solve, lambda v: disagreement(["1/1"], v, 0), 10, 3)
        self.assertEqual(heat.ranking(), [best, good])
        self.assertEqual(list(heat.faults), [wrong])
        self.assertEqual(heat.stopped, {slow: 3})
        self.assertEqual(qualifiers(heat), [best])


if __name__ == "__main__":
    unittest.main()
