"""The methods' committed golden data is what the program writes today."""

import unittest
from pathlib import Path

from program import ProgramTest

DATA = Path("golden/methods")


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("*/*.json")}


class MethodData(ProgramTest):
    def test_regenerating_changes_nothing(self):
        self.run_program("golden", "--all-methods", "--out", self.folder)
        written, committed = files_in(self.folder), files_in(DATA)
        self.assertTrue(written)
        changed = [name for name in written | committed if written.get(name) != committed.get(name)]
        self.assertEqual(changed, [], f"run: tools/run golden --all-methods --out {DATA}")


if __name__ == "__main__":
    unittest.main()
