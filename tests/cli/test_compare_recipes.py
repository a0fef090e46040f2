"""The Meson, CTest and CI examples of the page on regression tests pass on good output and fail on bad."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/regression-tests.md").read_text()


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.S)[1]


def cmake_version():
    banner = subprocess.check_output(["cmake", "--version"], text=True)
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", banner).groups()))


RECIPES = {
    "meson": ("meson.build", "meson setup build && meson test -C build --print-errorlogs"),
    "cmake": ("CMakeLists.txt", "cmake -B build -G Ninja && cd build && ctest --output-on-failure"),
    "yaml": ("ci.yml", " && ".join(re.findall(r"(?m)^    - (.*)", block("yaml")))),
}


@pytest.mark.parametrize(("output", "passes"), [("actual.npy", True), ("frame0.npy", False)])
@pytest.mark.parametrize("language", RECIPES)
def test_recipe(arrstat, language, output, passes):
    name, script = RECIPES[language]
    if language != "yaml" and not shutil.which(language):
        pytest.skip(f"needs {language}")
    if language == "cmake" and cmake_version() < (4, 4):
        pytest.skip("needs CMake 4.4")
    arrstat.write(name, block(language))
    for stored in ("expected.npy", "expected/field.npy"):
        arrstat.write(stored, (ROOT / "data/expected.npy").read_bytes())
    arrstat.write("bin/simulate", f'#!/bin/sh\ncp "{ROOT}/data/{output}" "$1"\n')
    (arrstat.folder / "bin/simulate").chmod(0o755)
    env = arrstat.shell_environment()
    env["PATH"] = f"{arrstat.folder}/bin:{env['PATH']}"
    done = subprocess.run(["sh", "-c", script], cwd=arrstat.folder, env=env, capture_output=True, check=False)
    assert (done.returncode == 0) == passes, done
    assert passes or b"shape-differs" in done.stdout
