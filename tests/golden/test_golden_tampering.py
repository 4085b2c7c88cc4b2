"""False files must give status 1, and malformed ones status 2."""

import copy
import json
import math
import unittest
from fractions import Fraction

from program import ProgramTest

EVERYTHING = "v,q,advantage,occupancy,J,gradient,natural_gradient"
HEADER = "state,action,next_state,probability,reward\n"
SLIGHT = Fraction(1, 10**80)
# Unavailable actions, a terminal state, and a tie in state b.
RAGGED = "a,x,b,1/3,1\na,x,end,2/3,-2\na,y,b,1,-7\nb,x,end,1,3\nb,z,a,1,4/3\nc,z,a,1,1/7\n"


def leaves(node, path=()):
    if isinstance(node, (dict, list)):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, (*path, key))
    else:
        yield path, node


def at(node, path):
    for key in path:
        node = node[key]
    return node


def changed(golden, *edits):
    result = copy.deepcopy(golden)
    for path, value in edits:
        at(result, path[:-1])[path[-1]] = value
    return result


def exact_values(cells):
    def doubles(x):
        return [doubles(y) for y in x] if isinstance(x, list) else x and float(Fraction(x))

    return {"float": doubles(cells), "exact": cells}


def false_ends(golden, path, end):
    """An enclosure that misses the value, and one that is too wide, each with its right double."""
    lower, upper, double = (
        tuple(name if key == end else key for key in path) for name in ("lower", "upper", "float")
    )
    low, high = Fraction(at(golden, lower)), Fraction(at(golden, upper))
    if end == "lower":
        choices = [(high + SLIGHT, high + SLIGHT), (low - 1, high)]
    else:
        choices = [(low - SLIGHT, low - SLIGHT), (low, high + 1)]
    for a, b in choices:
        yield [(lower, str(a)), (upper, str(b)), (double, float((a + b) / 2))]


def falsifications(golden, path, value):
    """Lists of edits, each of which makes what the leaf says false or unproven."""
    if "float" in path:
        others = [0.0] if value is None else [math.nextafter(value, math.inf), None, -value]
    elif "exact" in path:
        others = ["0"] if value is None else [str(Fraction(value) + SLIGHT), None]
    elif "lower" in path or "upper" in path:
        if value is not None:
            yield from false_ends(golden, path, "lower" if "lower" in path else "upper")
        return
    elif path[0] in ("states", "actions", "optimal_actions"):
        others = [value + "?"]
    elif path[0] == "policy":
        tied = golden["optimal_actions"][path[1]]
        others = [a for a in [*golden["actions"], None] if a != value and a not in tied]
    elif path[0] == "loss_bound":
        others = [str(-SLIGHT)]
    elif path[0] == "certificate":
        others = ["-1" if path[1] == "steps" else str(Fraction(value) - Fraction(1, 10**8))]
    elif path[-1] in ("digits", "steps", "horizon") and value:
        others = [value + 1]
    elif path[-1] in ("discount", "step_size", "initial"):
        others = [str(Fraction(value) - Fraction(1, 10**4))]
    elif path[:2] == ("model", "outcomes") and path[-1] == 4 and "q" in golden:
        others = [str(Fraction(value) + Fraction(1, 10**4))]
    else:
        return
    yield from ([(path, other)] for other in others)


class TamperingTest(ProgramTest):
    def golden(self, model, *arguments):
        if "," in model:
            start = self.write("start.csv", "state,probability\na,1\n")
            arguments = (*arguments, "--start", start)
            model = self.write("model.csv", HEADER + model)
        text = self.run_program("golden", model, *arguments, "--out", "-").stdout
        self.run_program("verify", self.write("true.json", text))
        return json.loads(text)

    def refused(self, golden, status, *words):
        text = golden if isinstance(golden, str) else json.dumps(golden)
        result = self.run_program("verify", self.write("bad.json", text), status=status)
        for word in words:
            self.assertIn(word, result.stdout + result.stderr)


class EveryLeaf(TamperingTest):
    def falsify_all(self, golden):
        edits = [e for path, value in leaves(golden) for e in falsifications(golden, path, value)]
        for state, listed in enumerate(golden.get("optimal_actions", [])):
            for action in golden["actions"]:
                edits.append([(("optimal_actions", state), sorted({*listed} ^ {action}))])
        paths = [
            self.write(f"{i}.json", json.dumps(changed(golden, *edit)))
            for i, edit in enumerate(edits)
        ]
        self.assertGreater(len(paths), 20)
        files = self.run_json("verify", *paths, status=1)["files"]
        for edit, file in zip(edits, files, strict=True):
            self.assertEqual(file["verdict"], "fail", edit)

    def test_evaluation_and_control(self):
        for policy in ("uniform", "optimal"):
            for gamma in ("9/10", "1"):
                for accuracy in ("--exact", "--digits=12"):
                    with self.subTest(policy=policy, gamma=gamma, accuracy=accuracy):
                        arguments = ("--policy", policy, "--gamma", gamma, accuracy)
                        self.falsify_all(self.golden(RAGGED, *arguments, "--show", EVERYTHING))

    def test_horizons(self):
        for policy, show in (("uniform", EVERYTHING), ("optimal", "v,q,advantage,J")):
            for accuracy in ("--exact", "--digits=12"):
                arguments = ("--policy", policy, "--show", show, accuracy, "--horizon", 3)
                self.falsify_all(self.golden("loop", *arguments))

    def test_values_that_only_the_certificate_holds(self):
        self.falsify_all(self.golden("loop", "--show", "gradient"))


class Forgeries(TamperingTest):
    """Each satisfies the Bellman equations exactly."""

    def undiscounted(self, rows, policy, *more):
        golden = self.golden(rows, "--gamma", 1, "--policy", policy, *more)
        golden.pop("moments", None)
        golden["certificate"].pop("visits", None)
        return golden

    def test_a_constant_added_on_a_closed_class(self):
        rows = "a,go,b,1,2\nb,go,c,1,0\nc,go,b,1,0\n"
        golden = self.undiscounted(rows, "uniform", "--show", "v")
        self.assertEqual(golden["v"]["exact"], ["2", "0", "0"])
        self.refused({**golden, "v": exact_values(["7", "5", "5"])}, 1, "v.exact at state 'b'")

        golden = self.undiscounted(rows, "uniform", "--show", "v", "--digits", 9)
        golden["certificate"]["v"] = ["7", "5", "5"]
        self.refused({**golden, "v": exact_values(["7", "5", "5"])}, 1, "state 'b'")

    def test_rewards_that_cancel_for_ever(self):
        golden = self.undiscounted("a,go,a,1,0\n", "uniform", "--show", "v")
        rows = [["a", "go", "a", "1/2", reward, False] for reward in ("-1", "1")]
        self.refused(changed(golden, (("model", "outcomes"), rows)), 1, "no value")

    def test_a_finite_occupancy_of_a_closed_class(self):
        golden = self.undiscounted("a,go,b,1,2\nb,go,b,1,0\n", "uniform", "--show", "v,gradient")
        golden["occupancy"] = exact_values(golden["certificate"].pop("occupancy"))
        self.refused(golden, 1, "occupancy at state 'b'", "infinite")

    def test_paying_to_leave_a_free_loop(self):
        rows = "a,stay,a,1,0\na,exit,end,1,-1\n"
        forged = {
            "v": exact_values(["-1", "0"]),
            "optimal_actions": [["stay", "exit"], []],
            "policy": ["exit", None],
        }
        golden = self.undiscounted(rows, "optimal", "--show", "v")
        self.assertEqual(golden["v"]["exact"], ["0", "0"])
        self.refused({**golden, **forged}, 1, "never ends")

        golden = self.undiscounted(rows, "optimal", "--show", "v", "--digits", 9)
        golden["certificate"] = {"v": ["-1", "0"], "steps": ["1", "0"], "ceiling": ["-1", "0"]}
        self.refused({**golden, **forged}, 1, "certificate.ceiling", "never ends")

    def test_a_value_that_no_policy_attains(self):
        golden = self.undiscounted("a,stay,a,1,0\na,exit,end,1,1\n", "optimal", "--show", "v")
        forged = {"v": exact_values(["5", "0"]), "optimal_actions": [["stay"], []]}
        self.refused({**golden, **forged, "policy": ["stay", None]}, 1, "state 'a'")

    def test_a_tied_policy_that_never_collects(self):
        for accuracy in ("--exact", "--digits=9"):
            golden = self.undiscounted("a,stay,a,1,0\na,exit,end,1,1\n", "optimal", accuracy)
            self.assertEqual(golden["optimal_actions"][0], ["stay", "exit"])
            self.refused({**golden, "policy": ["stay", None]}, 1, "state 'a'")

    def test_a_tied_action_that_is_left_out(self):
        golden = self.undiscounted("a,x,end,1,1\na,y,end,1,1\n", "optimal", "--exact")
        alone = [golden["policy"][:1], []]
        self.refused({**golden, "optimal_actions": alone}, 1, "is left out, but is optimal")

    def test_a_certificate_with_too_little_or_too_much(self):
        golden = self.golden("loop")
        self.refused({**golden, "certificate": {}}, 1, "certificate.occupancy")
        self.refused(changed(golden, (("certificate", "v"), ["0"] * 3)), 1, "certificate.v")

    def test_the_true_values_of_a_worse_policy(self):
        arguments = ("--gamma", "1/2", "--policy", "optimal", "--show", "v")
        forged = {
            "v": exact_values(["1", "0"]),
            "optimal_actions": [["low"], []],
            "policy": ["low", None],
        }
        golden = self.golden("a,low,end,1,1\na,high,end,1,2\n", *arguments)
        self.refused({**golden, **forged}, 1, "'high' is better")
        golden = self.golden("a,low,end,1,1\na,high,end,1,2\n", *arguments, "--digits", 9)
        self.refused({**golden, **forged, "certificate": {"v": ["1", "0"]}}, 1, "v.upper")


class Malformed(TamperingTest):
    def test_wrong_forms(self):
        golden = self.golden("loop")
        for path, value in [
            (("version",), 2),
            (("version",), "1"),
            (("format",), "other"),
            (("extra",), 1),
            (("policy",), ["0", "0", "0"]),
            (("digits",), 10**9),
            (("v", "exact"), ["0"]),
            (("v", "lower"), ["0", "0", "0"]),
            (("v", "float", 0), "1.5"),
            (("q", "exact", 0), ["0"]),
            *((("v", "exact", 0), text) for text in ("1/0", "1/-2", "", "x", " 1", "1e99999", 1)),
            (("question", "discount"), "11/10"),
            (("question", "policy"), "best"),
            (("model", "outcomes", 0, 3), "0.50000000000000001"),
            (("moments", "td0", "steps"), 10**15),
            (("certificate", "proof"), []),
            (("certificate", "visits", 0), []),
        ]:
            with self.subTest(path=path, value=value):
                self.refused(changed(golden, (path, value)), 2, "bad.json")

    def test_broken_text(self):
        text = json.dumps(self.golden("loop"))
        for bad in ("", "[]", text[:-9], text + "x", '{"version": 1, ' + text[1:], "[" * 10**6):
            self.refused(bad, 2, "bad.json")

    def test_an_endless_horizon_is_refused(self):
        for accuracy in ("--exact", "--digits=9"):
            golden = self.golden("loop", "--horizon", 2, accuracy)
            self.refused(changed(golden, (("question", "horizon"), 10**17)), 2, "too long")

    def test_every_file_is_judged_and_the_worst_status_wins(self):
        golden = self.golden("loop")
        false = self.write("false.json", json.dumps(changed(golden, (("v", "float", 0), 0.0))))
        paths = (self.folder / "missing.json", false, self.folder / "true.json")
        files = self.run_json("verify", *paths, status=2)["files"]
        self.assertEqual([file["verdict"] for file in files], ["error", "fail", "pass"])
        self.assertEqual(files[1]["entry"], "v.float at state '0'")


if __name__ == "__main__":
    unittest.main()
