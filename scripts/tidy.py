#!/usr/bin/env python3
"""Runs clang-tidy on every tracked C, C++ and CUDA file, or on those named after the build folder."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Of a template's 39 builds, these reach every branch of its preprocessor conditions.
TYPES_CHECKED = {"BOOL", "I64", "F16", "F64"}


def is_worth_checking(flags: list[str]) -> bool:
    types = {flag.removeprefix("-DTYPE=") for flag in flags if flag.startswith("-DTYPE=")}
    return not types or (types <= TYPES_CHECKED and ("-DISA=avx512" in flags or types == {"F64"}))


def host_builds(build: Path) -> dict[Path, list[list[str]]]:
    builds: dict[Path, list[list[str]]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags = [
            word
            for word in shlex.split(entry["command"])
            if word.startswith(("-D", "-I", "-isystem", "-std", "-m", "-W", "-fopenmp"))
        ]
        if is_worth_checking(flags):
            builds.setdefault((build / entry["file"]).resolve(), []).append(flags)
    return builds


def cuda_flags(nvcc: str) -> list[str]:
    toolkit = Path(nvcc).resolve().parent.parent
    language = ["-xcuda", "-std=c++20", "--cuda-host-only", "--cuda-gpu-arch=sm_90", f"--cuda-path={toolkit}"]
    includes = [f"-I{ROOT}/src", f"-I{ROOT}/kernels", f"-isystem{toolkit}/include/cccl"]
    return [*language, *includes, "-Wall", "-Wextra", "-Wno-unknown-cuda-version"]


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    tracked = subprocess.check_output(["git", "ls-files", "*.c", "*.cpp", "*.cu"], cwd=ROOT, text=True).split()
    builds = host_builds(build)
    nvcc = shutil.which("nvcc")
    gcc_headers = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
    jobs: list[list[str]] = []
    for path in (ROOT / name for name in sys.argv[2:] or tracked):
        # A file that only Clang builds, such as the fuzzer's, takes the flags of the program's main file.
        fallback = [[*builds[ROOT / "src/main.c"][0], f"-idirafter{gcc_headers}"]] if nvcc else []
        variants = [cuda_flags(nvcc)] if nvcc and path.suffix == ".cu" else builds.get(path, fallback)
        if not variants:
            print(f"skipped {path}: not in this build")
        jobs += [["clang-tidy", "--quiet", str(path), "--", *flags] for flags in variants]

    def passes(job: list[str]) -> bool:
        done = subprocess.run(job, cwd=build, capture_output=True, text=True, check=False)
        print(done.stdout + done.stderr if done.returncode else "", end="", flush=True)
        return not done.returncode

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = list(pool.map(passes, jobs)).count(False)
    print(f"clang-tidy: {len(jobs)} compilations checked, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
