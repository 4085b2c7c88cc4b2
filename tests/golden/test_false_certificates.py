"""Forgeries that agree with themselves: a certificate that is a little off, and an enclosure that
errs the same way. Only the verifier's error bounds stand between them and a pass."""

import json
import math
import unittest
from fractions import Fraction

from test_golden_tampering import TamperingTest, changed, leaves

ROOM, ERROR, MISS = Fraction(1, 25), Fraction(1, 10**7), Fraction(1, 10**15)
SLOW = "a,x,a,9/10,1\na,x,b,1/10,2\nb,x,b,4/5,0\nb,x,c,1/5,1\nc,x,c,1/2,1\nc,x,end,1/2,0\n"
ENDLESS = "a,x,a,9/10,1\na,x,b,1/10,2\nb,x,b,4/5,0\nb,x,a,1/5,1\n"


def enclosure(name, place, lower, upper):
    ends = {"lower": str(lower), "upper": str(upper), "float": float((lower + upper) / 2)}
    return [((name, key, *place), value) for key, value in ends.items()]


def moved(text, error):
    x = Fraction(text) + error
    return f"{x.numerator * 10**20}/{x.denominator * 10**20}"


def false_certificates(certificate):
    """Each list moved as a whole and entry by entry, with and without too few steps."""
    for name, numbers in certificate.items():
        if "steps" in name:
            continue
        live = [i for i, x in enumerate(numbers) if Fraction(x) != 0]
        for places in (live, *([i] for i in live)):
            for error in (ERROR, -ERROR):
                edits = [
                    ((name, i), moved(x, error * (i in places))) for i, x in enumerate(numbers)
                ]
                yield changed(certificate, *edits)
                if "steps" in certificate and places is live:
                    few = [str(min(Fraction(x), 1)) for x in certificate["steps"]]
                    yield changed(certificate, *edits, (("steps",), few))


class FalseCertificates(TamperingTest):
    def verdicts(self, files):
        paths = [self.write(f"{i}.json", json.dumps(file)) for i, file in enumerate(files)]
        return [file["verdict"] for file in self.run_json("verify", *paths, status=1)["files"]]

    def assert_no_miss_passes(self, model, name, *arguments):
        exact = self.golden(model, *arguments, "--show", name, "--exact")
        golden = self.golden(model, *arguments, "--show", name, "--digits", 12)
        golden.pop("moments", None)
        for table in ("visits", "visits_at_squared_discount"):
            golden["certificate"].pop(table, None)
        truths = [(place, Fraction(x)) for place, x in leaves(exact[name]["exact"]) if x]
        roomy = [edit for p, x in truths for edit in enclosure(name, p, x - ROOM, x + ROOM)]
        golden = changed(golden, (("digits",), 1), *roomy)
        true = [{**golden, "certificate": c} for c in false_certificates(golden["certificate"])]
        false = [
            changed(file, *enclosure(name, place, *ends))
            for file in true
            for place, x in truths
            for ends in ((x + MISS, x + ROOM), (x - ROOM, x - MISS))
        ]
        verdicts = self.verdicts(true + false)
        self.assertEqual(verdicts[0], "pass")
        self.assertEqual(set(verdicts[len(true) :]), {"fail"})

    def test_values_occupancies_and_variances(self):
        for gamma in ("9/10", "1"):
            for name in ("v", "q", "occupancy", "variance"):
                with self.subTest(gamma=gamma, name=name):
                    self.assert_no_miss_passes(SLOW, name, "--gamma", gamma)

    def test_the_long_run(self):
        self.assert_no_miss_passes(SLOW, "episode_length", "--gamma", 1)
        for name in ("gain", "bias", "stationary"):
            with self.subTest(name=name):
                self.assert_no_miss_passes(ENDLESS, name, "--average")

    def test_a_policy_that_loses_more_than_its_bound(self):
        rows = "a,best,end,1,1\na,near,end,1,0.999999999999\n"
        golden = self.golden(rows, "--gamma", "1/2", "--policy", "optimal", "--digits", 3)
        both = {**golden, "optimal_actions": [["best", "near"], []], "policy": ["near", None]}
        both["v"] = changed(both, *enclosure("v", (0,), 1 - ERROR, 1 + ERROR))["v"]
        files = [{**both, "loss_bound": bound} for bound in ("1/1000", "0")]
        self.assertEqual(self.verdicts(files), ["pass", "fail"])

    def test_no_rounding_of_a_formula_passes_as_its_value(self):
        golden = self.golden("a,x,end,1,sqrt(2)\n", "--gamma", 0, "--show", "v", "--digits", 3)
        roundings = [
            Fraction(math.isqrt(2 * 4**bits) + up, 2**bits) for bits in range(200) for up in (0, 1)
        ]
        files = [
            changed(golden, (("certificate", "v", 0), str(x)), *enclosure("v", (0,), x, x))
            for x in roundings
        ]
        self.assertEqual(set(self.verdicts(files)), {"fail"})


if __name__ == "__main__":
    unittest.main()
