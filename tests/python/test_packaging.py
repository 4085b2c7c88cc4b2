import re
import subprocess
import sys
from pathlib import Path

import rloracle
import tomllib

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_the_stubs_are_those_of_the_extension(tmp_path):
    fresh = tmp_path / "_core.pyi"
    folder = Path(rloracle._core.__file__).parent
    stubgen = [sys.executable, "-m", "nanobind.stubgen", "-q", "-i", folder, "-m", "_core"]
    subprocess.run([*stubgen, "-o", fresh], check=True)
    stored = ROOT / "tools/python/rloracle/_core.pyi"
    assert stored.read_text() == fresh.read_text(), "run: ninja -C build python_stubs"


def test_the_wheel_has_the_version_of_the_libraries():
    assert PROJECT["project"]["version"] == rloracle.__version__


def test_a_failed_build_names_every_system_library():
    listed = re.search(r"build_packages=\((.*?)\)", (ROOT / "tools/setup.sh").read_text(), re.S)
    needed = set(listed[1].split()) - {"cmake", "ninja-build", "libboost-test-dev"}
    assert needed <= set(PROJECT["tool"]["scikit-build"]["messages"]["after-failure"].split())


def test_importing_needs_only_numpy():
    extras = "{'gymnasium', 'matplotlib', 'scipy', 'pytest'}"
    code = f"import sys, rloracle; assert not {extras} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_public_name_is_documented():
    assert [name for name in rloracle.__all__ if not getattr(rloracle, name).__doc__] == []
