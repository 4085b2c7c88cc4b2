"""The methods' committed golden data is what the program writes today."""

import json
import unittest
from pathlib import Path

import jsonschema
from program import ProgramTest

DATA = Path("golden/methods")
SCHEMA = json.loads(Path("golden/schema/method.schema.json").read_text())


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("*/*.json")}


class MethodData(ProgramTest):
    def test_regenerating_changes_nothing(self):
        self.run_program("golden", "--all-methods", "--out", self.folder)
        written, committed = files_in(self.folder), files_in(DATA)
        self.assertTrue(written)
        changed = [name for name in written | committed if written.get(name) != committed.get(name)]
        self.assertEqual(changed, [], f"run: tools/run golden --all-methods --out {DATA}")

    def test_every_file_fits_the_schema(self):
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        for name, text in files_in(DATA).items():
            with self.subTest(name):
                jsonschema.Draft202012Validator(SCHEMA).validate(json.loads(text))

    def test_the_schema_refuses_other_forms(self):
        for spoil in [
            lambda file: file.pop("results"),
            lambda file: file["results"].update(J=3.1),
            lambda file: file["results"]["J"].pop("exact"),
            lambda file: file["results"]["J"].update(lower="3", upper="4"),
            lambda file: file["results"]["by_logit"].update(exact=[["0.5"]]),
        ]:
            file = json.loads((DATA / "derivatives/loop.json").read_text())
            spoil(file)
            self.assertFalse(jsonschema.Draft202012Validator(SCHEMA).is_valid(file))


if __name__ == "__main__":
    unittest.main()
