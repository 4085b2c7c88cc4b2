"""The committed vectors, and `rloracle vectors` from outside."""

import json
import struct
import unittest
from decimal import Decimal
from pathlib import Path

import definitions
import jsonschema
from program import ProgramTest

DATA = Path("golden/vectors/data")
SCHEMA = json.loads(Path("golden/schema/vectors.schema.json").read_text())
RESULTS_SCHEMA = json.loads(Path("golden/schema/vectors-results.schema.json").read_text())


def committed(rule):
    return json.loads((DATA / f"{rule}.json").read_text())["sets"][0]


def mapped(function, x):
    return [mapped(function, item) for item in x] if isinstance(x, list) else function(x)


def flat(x):
    return [entry for item in x for entry in flat(item)] if isinstance(x, list) else [x]


def single(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def defined(rule, inputs):
    exact = {
        name: mapped(lambda x: Decimal(x) if isinstance(x, float) else x, value)
        for name, value in inputs.items()
    }
    if "rewards" in exact:
        exact["rewards"] = mapped(Decimal, exact["rewards"])
    return getattr(definitions, rule)(**exact)


class Vectors(ProgramTest):
    def assert_defined(self, vectors, rule):
        for vector in vectors:
            found = defined(rule, vector["inputs"])
            for (name, expected), truth in zip(vector["expected"].items(), found, strict=True):
                bounds = flat(vector["bounds"][name])
                for stated, true, bound in zip(flat(expected), flat(truth), bounds, strict=True):
                    where = (rule, vector["id"], name, stated, true)
                    self.assertIsNotNone(bound, where)
                    # Half a unit in the last place, and what the differences lose.
                    slack = abs(true) / 2**53 + Decimal("1e-22")
                    self.assertLessEqual(abs(Decimal(stated) - true), slack, where)
                    if vector["exact"]:
                        self.assertEqual(single(stated), stated, where)

    def test_the_committed_set_is_regenerated_byte_for_byte(self):
        self.run_program("vectors", "--out", self.folder)
        written = {path.name: path.read_bytes() for path in self.folder.iterdir()}
        self.assertTrue(written == {path.name: path.read_bytes() for path in DATA.iterdir()})
        self.assertLess(sum(map(len, written.values())) / len(written), 58_000)

    def test_the_committed_set_follows_from_the_definitions(self):
        for path in DATA.iterdir():
            self.assert_defined(committed(path.stem)["vectors"], path.stem)

    def test_so_does_another_seed_which_also_fits_the_schema(self):
        file = self.run_json("vectors", "--seed", 7, "--size", 20)
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        for found in file["sets"]:
            self.assertNotEqual(found["vectors"][3], committed(found["rule"])["vectors"][3])
            self.assert_defined(found["vectors"], found["rule"])
            del found["vectors"][4:]  # the rest would only take time
        jsonschema.validate(file, SCHEMA)

    def test_some_vector_exposes_each_fault(self):
        for path in DATA.iterdir():
            found = committed(path.stem)
            exposed = {name for vector in found["vectors"] for name in vector["exposes"]}
            # The 1e-6 of tanh-epsilon is within the rounding of float32.
            self.assertEqual(exposed, set(found["faults"]) - {"tanh-epsilon"}, path.stem)

    def test_gae_has_every_combination_of_flags_in_exact_numbers(self):
        vectors = {vector["id"]: vector for vector in committed("gae")["vectors"]}
        inputs = vectors["flags-combined"]["inputs"]
        self.assertEqual(
            len(set(zip(*inputs["terminated"], *inputs["truncated"], strict=True))), 64
        )
        self.assertTrue(vectors["flags-combined"]["exact"])
        self.assertFalse(vectors["long"]["exact"])
        self.assertIn("truncation-as-termination", vectors["flags-truncated"]["exposes"])
        self.assertNotIn("truncation-as-termination", vectors["flags-terminated"]["exposes"])


class Results(ProgramTest):
    def results(self, change=lambda inputs: inputs, rule="gae", **more):
        found = self.run_json("vectors", rule, "--seed", 3, "--size", 20)["sets"][0]
        results = {
            vector["id"]: mapped(float, defined(rule, change(vector["inputs"]))[0])
            for vector in found["vectors"]
        }
        return {"settings": found["settings"], "precision": "float64", "results": results, **more}

    def check(self, results, *options, status):
        path = self.write("results.json", json.dumps(results, indent=1))
        run = self.run_program if status == 2 else self.run_json
        return run("vectors", "--check", path, *options, status=status)

    def test_right_results_pass_nested_or_flat(self):
        results = self.results()
        jsonschema.validate(results, RESULTS_SCHEMA)
        self.assertEqual(self.check(results, status=0)["verdict"], "pass")
        results["results"] = {k: {"advantages": flat(v)} for k, v in results["results"].items()}
        self.check(results, status=0)

    def test_results_are_judged_on_the_vectors_of_their_version(self):
        results = self.results(rule="gaussian_log_prob")
        answers = results["results"]
        answers["far-tail"] = [max(x, -100) for x in answers["far-tail"]]
        self.assertEqual(self.check(results, status=1)["cause"], "log-density-floored")
        del answers["far-tail"]
        self.assertIn("far-tail", self.check(results, status=2).stderr)
        results["settings"]["version"] = 1
        jsonschema.validate(results, RESULTS_SCHEMA)
        self.assertEqual(self.check(results, status=0)["vectors"], len(answers))

    def test_the_stated_precision_sets_the_bound(self):
        results = self.results()
        results["results"] = {k: mapped(single, v) for k, v in results["results"].items()}
        self.assertIsNone(self.check(results, status=1)["cause"])
        self.check({**results, "precision": "float32"}, status=0)

    def test_a_convention_is_named_and_passes_when_declared(self):
        def merged(inputs):
            rows = zip(inputs["terminated"], inputs["truncated"], strict=True)
            return {**inputs, "terminated": [list(map(max, a, b)) for a, b in rows]}

        results = self.results(merged)
        self.assertEqual(self.check(results, status=1)["cause"], "truncation-as-termination")
        self.check(results, "--convention", "truncation-as-termination", status=0)
        self.check(self.results(), "--convention", "truncation-as-termination", status=1)

    def test_problems_of_the_code_fail(self):
        for given, problem in [
            ({"error": "index out of range"}, "exception"),
            ([[None]], "not_finite"),
            ([[1, 2]], "shape"),
            ([], "shape"),
        ]:
            results = self.results()
            results["results"]["dyadic-1"] = given
            self.assertEqual(self.check(results, status=1)["failure"]["problem"], problem)

    def test_a_loss_alone_is_judged_only_if_that_is_stated(self):
        self.check(self.results(rule="huber_loss"), status=2)
        report = self.check(self.results(rule="huber_loss", outputs=["loss"]), status=0)
        self.assertEqual(report["unchecked_outputs"], ["predictions_gradient"])

    def test_bad_files_are_refused_with_their_line(self):
        for spoil, message in [
            (lambda r: r["results"].pop("long"), "long"),
            (lambda r: r["results"].update(extra=[1]), "extra"),
            (lambda r: r["results"].update(long=[[1], 2]), "differ in length"),
            (lambda r: r["settings"].update(rule="gea"), "is no rule"),
            (lambda r: r["settings"].update(version=0), "another version"),
            (lambda r: r.update(precision="float16"), "float32, float64"),
        ]:
            results = self.results()
            spoil(results)
            error = self.check(results, status=2).stderr
            self.assertIn("results.json, line", error)
            self.assertIn(message, error)

    def test_bad_options_are_refused(self):
        for options in [
            ["gae", "--size", 10**6],
            ["gae", "--fixed", "gamma=2"],
            ["gae", "--fixed", "gamma"],
            ["gae", "--convention", "reward-shifted"],
            ["--check", DATA / "gae.json"],
        ]:
            self.run_program("vectors", *options, status=2)


if __name__ == "__main__":
    unittest.main()
