"""The truth of `rloracle linear`, against plain_linear.py, derivations and printed figures."""

import json
import random
import unittest
from decimal import Decimal, localcontext
from fractions import Fraction
from pathlib import Path

from plain_linear import Task, dot, exact, fate_at, fate_of_flow, rank, reduced
from program import ProgramTest

BAIRD = ("linear", "baird", "--policy", "target", "--behaviour", "behaviour")


def listed(rows):
    return ";".join(",".join(map(str, row)) for row in rows)


class LinearTest(ProgramTest):
    def assert_holds(self, entry, truth):
        def walk(lower, upper, value):
            if isinstance(value, list):
                for parts in zip(lower, upper, value, strict=True):
                    walk(*parts)
            elif value is None:
                self.assertIsNone(lower)
            else:
                self.assertTrue(Fraction(lower) <= value <= Fraction(upper), (lower, float(value)))
                self.assertLessEqual(Fraction(upper) - Fraction(lower), max(1, abs(value)) / 10**30)

        walk(entry.get("lower", entry.get("exact")), entry.get("upper", entry.get("exact")), truth)

    def assert_fit(self, results, name, a, b, task, d, v):
        system = [[*row, side] for row, side in zip(a, b, strict=True)]
        free = len(a) - rank(a)
        count = "none" if rank(system) > rank(a) else "many" if free else "one"
        self.assertEqual(results[name + "s"], count)
        if count == "none":
            return self.assertNotIn(name, results)
        basis = exact(results[name + "_directions"]) if free else []
        self.assertEqual((len(basis), rank(basis)), (free, free))
        self.assertFalse(any(dot(row, u) for row in a for u in basis))
        w = [row[-1] for row in reduced(system + [[*u, dot(u, task.w)] for u in basis])]
        self.assert_holds(results[name], w)
        values = [
            0 if not moves else None if any(dot(x, u) for u in basis) else dot(x, w)
            for x, moves in zip(task.x, task.moves, strict=True)
        ]
        self.assert_holds(results[name + "_values"], values)
        self.assertEqual(results[name + "_values_unique"], None not in values)
        terms = [term for term in zip(d, values, v, strict=True) if term[0]]
        if any(value is None for _, value, _ in terms):
            return self.assertNotIn(name + "_error", results)
        return self.assert_holds(
            results[name + "_error"], sum(p * (x - y) ** 2 for p, x, y in terms)
        )

    def assert_recomputed(self, sheet, d=None):
        task, results, settings = Task(sheet), sheet["results"], sheet["settings"]
        d, v = d or task.shares(), task.values()
        a, b = task.system(d)
        for name, truth in {"weighting": d, "v": v, "A": a, "b": b}.items():
            self.assert_holds(results[name], truth)
        self.assert_fit(results, "fixed_point", a, b, task, d, v)
        columns = list(zip(*task.x, strict=True))
        weighted = [[p * x for p, x in zip(d, column, strict=True)] for column in columns]
        gram = [[dot(row, column) for column in columns] for row in weighted]
        self.assert_fit(results, "projection", gram, [dot(row, v) for row in weighted], task, d, v)

        def update(a, b, w):
            return [side - dot(row, w) for row, side in zip(a, b, strict=True)]

        self.assert_holds(results["expected_update"], update(a, b, task.w))
        self.assertEqual(results["small_steps"], fate_of_flow(a, b))
        if "step_size" not in settings:
            return
        size, w = exact(settings["step_size"]), task.w
        self.assertEqual(results["at_step_size"], fate_at(a, b, size))
        with localcontext(prec=100):
            if "exact" not in results["weights_after"]:
                *a, b, w, (size,) = (
                    [Decimal(x.numerator) / x.denominator for x in row]
                    for row in (*a, b, w, [size])
                )
            for _ in range(settings["steps"]):
                w = [x + size * y for x, y in zip(w, update(a, b, w), strict=True)]
        self.assert_holds(results["weights_after"], list(map(Fraction, w)))

    def posed(self, a, b, *options, scale=1):
        """The sheet of a model that has this A, times scale^2, and this b, times scale."""
        k = len(a)
        rows = [f"{i},{k + i},1,{k * b[i]}\n{k + i},{2 * k},1,0\n" for i in range(k)]
        model = self.write("m.csv", "state,next_state,probability,reward\n" + "".join(rows))
        units = [[int(i == j) for j in range(k)] for i in range(k)]
        onward = [[units[i][j] - k * a[i][j] for j in range(k)] for i in range(k)]
        features = "".join(
            f"{s},{listed([[scale * x for x in row]])}\n" for s, row in enumerate(units + onward)
        )
        path = self.write("f.csv", f"state,{listed([range(k)])}\n{features}")
        weighting = listed([[1] * k + [0] * (k + 1)])
        asked = ("--gamma", 1, "--features", path, "--weighting", weighting, *options)
        return self.run_json("linear", model, *asked)["results"]

    def test_golden_files_are_recomputed(self):
        paths = sorted(Path("golden/methods/linear").glob("*.json"))
        self.assertGreaterEqual(len(paths), 6)
        for path in paths:
            with self.subTest(path.name):
                self.assert_recomputed(json.loads(path.read_text()))

    def test_random_models_are_recomputed(self):
        draw = random.Random(0)
        for seed in range(24):
            states, width = draw.randint(2, 5), draw.randint(1, 4)
            features = [[draw.randint(-1, 2) for _ in range(width)] for _ in range(states)]
            d = [1] + [draw.randint(0, 2) for _ in range(states - 1)] if seed % 2 else None
            sheet = self.run_json(
                *("linear", f"garnet:states={states},actions=2,branching={states},seed={seed}"),
                *("--gamma", "0.9", "--policy", "optimal", "--behaviour", "uniform"),
                f"--features={listed(features)}",
                *("--lambda", draw.choice(["0", "1/3", "1"]), "--weights", listed([range(width)])),
                *("--step-size", draw.choice(["1", "0.1"]), "--steps", draw.choice([1, 6, 77])),
                *(("--weighting", listed([d])) if d else ()),
            )
            with self.subTest(seed):
                self.assert_recomputed(sheet, d and [Fraction(x, sum(d)) for x in d])

    def test_long_fractions_give_way_to_digits(self):
        draw = random.Random(1)
        rows = [[draw.randint(-3, 3) for _ in range(7)] for _ in range(12)]
        sheet = self.run_json(
            *("linear", "garnet:states=12,actions=2,branching=5", "--gamma", "0." + "97" * 50),
            *("--policy", "optimal", "--behaviour", "uniform", "--lambda", "0.3"),
            *(f"--features={listed([*x, x[0] + x[1]] for x in rows)}", "--weights", "1," * 7 + "2"),
            *("--step-size", "0.5", "--steps", 9),
        )
        self.assertIn("lower", sheet["results"]["fixed_point"])
        self.assert_recomputed(sheet)

    def test_baird_diverges_exactly_above_15_17(self):
        """Two eigenvalues are the roots of 49 x^2 + (119 gamma - 105) x + 26 (1 - gamma)."""
        edge, tiny = Fraction(15, 17), Fraction(1, 10**40)
        for gamma, size, fates in [
            (edge - tiny, tiny / 1000, ("converges", "converges")),
            (edge - tiny, "0.01", ("converges", "diverges")),
            (edge, tiny / 1000, ("oscillates", "diverges")),
            (edge + tiny, tiny / 1000, ("diverges", "diverges")),
            (1, "0.01", ("diverges", "diverges")),
        ]:
            results = self.run_json(*BAIRD, "--gamma", gamma, "--step-size", size)["results"]
            self.assertEqual((results["small_steps"], results["at_step_size"]), fates)

    def test_bairds_first_update(self):
        asked = ("--weights", "1,1,1,1,1,1,10,1", "--step-size", "0.01", "--steps", 1)
        after = self.run_json(*BAIRD, *asked)["results"]["weights_after"]["exact"]
        self.assertEqual(after, ["4486/4375"] * 6 + ["174997/17500", "9413/8750"])

    def test_the_long_walk(self):
        """The figures come from a separate solution in double precision."""
        results = self.run_json("linear", "random-walk-1000")["results"]
        figures = {
            "fixed_point": {0: -0.693224, 4: -0.000943, 5: 0.122381, 9: 0.730535},
            "projection": {0: -0.830053, 4: -0.086689, 5: 0.092824, 9: 0.830053},
        }
        for name, weights in figures.items():
            for j, weight in weights.items():
                self.assertAlmostEqual(results[name]["float"][j], weight, places=6)
        self.assertEqual(results["small_steps"], "converges")

    def test_eigenvalues_on_the_boundary(self):
        turn, turns = [[0, 1], [-1, 0]], [[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1], [0, 0, -1, 0]]
        driven = [[0, 1, 1, 0], [-1, 0, 0, 1], *turns[2:]]
        for a, b, expected in [
            ([[0]], [1], "none diverges diverges"),
            ([[0]], [0], "many converges converges"),
            ([[0, 1], [0, 0]], [0, 0], "many diverges diverges"),
            ([[1, 1, 1], [0, 0, 0], [0, 0, 0]], [1, 0, 0], "many converges converges"),
            (turn, [1, 1], "one oscillates diverges"),
            (turns, [0] * 4, "one oscillates diverges"),
            (driven, [0] * 4, "one diverges diverges"),
            ([[1, 0], [0, -1]], [0, 0], "one diverges diverges"),
            ([[2]], [1], "one converges oscillates"),
            ([[2, 0], [0, 2]], [1, 0], "one converges oscillates"),
            ([[2, 1], [0, 2]], [1, 0], "one converges diverges"),
            ([[1, 1], [-1, 1]], [1, 0], "one converges oscillates"),
            ([[1, 9], [0, 1]], [1, 0], "one converges converges"),
        ]:
            # The scale makes fractions so long that balls are tried first.
            for scale in (1, 1 + Fraction(1, 3**9000)) if len(a) == 2 else (1,):
                results = self.posed(a, b, "--step-size", 1 / Fraction(scale) ** 2, scale=scale)
                found = [results[key] for key in ("fixed_points", "small_steps", "at_step_size")]
                self.assertEqual(" ".join(found), expected, (a, scale == 1))

    def test_fates_of_random_small_matrices(self):
        draw, seen = random.Random(2), set()
        for _ in range(120):
            k = range(draw.randint(2, 4))
            a = [[draw.choice([-1, 0, 0, 0, 1]) + (i == j) for j in k] for i in k]
            b, size = [draw.choice([0, 0, 0, 1]) for _ in k], Fraction(1, draw.randint(1, 2))
            results = self.posed(a, b, "--step-size", size)
            fates = fate_of_flow(a, b), fate_at(a, b, size)
            self.assertEqual((results["small_steps"], results["at_step_size"]), fates, (a, b, size))
            seen.add(fates[1])
        self.assertEqual(len(seen), 3)

    def test_feature_files_as_people_save_them(self):
        asked = ("linear", "short-corridor", "--features")
        clean = self.run_json(*asked, "1,0.5;0,2;1,1;0,0")["results"]
        for text in [
            "state,a,b\n1,1,0.5\n2,0,2\n3,1,1\n",
            "\ufeffMy features;;\r\nState;row;time\r\n3;1;1\r\n2;0;2\r\n1;1;0,5\r\n;;\r\n",
            ",state,0,1\n0,1.0,1,5e-1\n1,2.0,0,2\n2,3.0,1,1\n3,goal,0,0\n",
            '"","x","y"\n"1",1,1/2\n"2",0,2\n"3",1,1\n',
            "a\tb\tstate\tnotes\n1\t50%\t1\tfirst\n0\t2\t2\t\n1\t1\t3\t\n",
        ]:
            self.assertEqual(self.run_json(*asked, self.write("f.csv", text))["results"], clean)

    def test_features_that_depend_on_each_other_up_to_rounding_are_pointed_out(self):
        def notices(features):
            return self.run_program("linear", "loop", "--features", features).stderr

        self.assertIn("nearly depend", notices("1,0.33333334;2,0.6666667;3,1"))
        self.assertNotIn("nearly depend", notices("1,1/3;2,2/3;3,1"))

    def test_refusals(self):
        for text, message in [
            ("state,a\n1,1\n2,1\n", "no features for '3'"),
            ("state,a\n1,1\n1,2\n", "has a row already"),
            ("state,a\n1,1\n9,2\n", "'9'"),
            ("state,a\n1,nan\n", "not a finite number"),
            ("state,a,a\n1,1,1\n", "twice"),
            ("state\n1\n", "names no feature"),
            ("a,b\n1,1\n", "lacks state"),
        ]:
            asked = ("linear", "short-corridor", "--features", self.write("f.csv", text))
            self.assertIn(message, self.run_program(*asked, status=2).stderr)
        for asked, message in [
            (("linear", "six-cell"), "has no features"),
            (("linear", "boyan", "--features", "1;2"), "each of the 13 states"),
            (("linear", "baird", "--features", listed([[1] * 129] * 7)), "at most 128"),
            (("linear", "baird", "--behaviour", "target"), "never takes"),
            (("linear", "boyan", "--weights", "1,2"), "takes 4 numbers"),
            (("linear", "boyan", "--steps", 3), "need a step size"),
            (("linear", "boyan", "--time-limit", 3), "goes with --check"),
            ((*BAIRD, "--weighting", "0,0,0,0,0,0,0"), "0 in every state"),
            ((*BAIRD, "--gamma", 1, "--lambda", 1), "traces grow"),
            ((*BAIRD, "--step-size", 1, "--steps", 10**9), "fewer steps"),
        ]:
            self.assertIn(message, self.run_program(*asked, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
