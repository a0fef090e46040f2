#!/usr/bin/env python3
"""Fuzzes the parsers, or replays the seeds and past findings.

    tests/fuzz/run.py build build-fuzz             needs `scripts/install-packages fuzz`
    tests/fuzz/run.py fuzz build-fuzz [PARSER...]  ten minutes each; a finding lands in build-fuzz/fuzz/PARSER
    tests/fuzz/run.py replay build [PARSER...]     any build; `meson test` runs this

Once a finding is fixed, copy it to tests/fuzz/findings/PARSER under a name that says what it shows.
libhdf5 itself crashes on some damaged files, so fuzz hdf5 with --keep-going and look for findings outside it.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
from seeds import PARSERS, write_seeds  # noqa: E402

HERE = Path(__file__).resolve().parent


def build(folder):
    flags = "-fsanitize=fuzzer-no-link -fno-sanitize-recover=all -gline-tables-only"
    options = ["-Db_sanitize=address,undefined", "-Db_lundef=false", "-Dcuda=disabled", "-Doptimization=1"]
    if not (folder / "build.ninja").exists():
        compilers = {"CC": "clang-22", "CXX": "clang++-22", "CFLAGS": flags}
        subprocess.run(["meson", "setup", folder, HERE.parent.parent, *options], env=compilers | os.environ, check=True)
    targets = subprocess.run(
        ["ninja", "-C", folder, "-t", "targets", "all"], capture_output=True, text=True, check=True
    )
    modules = re.findall(r"^arrstat-\w+\.so(?=:)", targets.stdout, re.MULTILINE)
    subprocess.run(["ninja", "-C", folder, "arrstat", "tests/fuzz/fuzzer", *modules], check=True)


def run_target(name, parser, build_folder, arguments, **options):
    """In a scratch folder, with the modules beside the program, where it looks for them."""
    with tempfile.TemporaryDirectory() as scratch:
        for file in [build_folder / "tests/fuzz" / name, *build_folder.glob("arrstat-*.so")]:
            shutil.copy(file, scratch)
        environment = {"ASAN_OPTIONS": "allocator_may_return_null=1"} | os.environ | {"FUZZ_PARSER": parser}
        return subprocess.run([Path(scratch) / name, *arguments], cwd=scratch, env=environment, **options).returncode


def gather_corpus(parser, build_folder, corpus):
    corpus.mkdir(parents=True, exist_ok=True)
    write_seeds(parser, build_folder / "arrstat", corpus)
    for finding in (HERE / "findings" / parser).glob("*"):
        shutil.copy(finding, corpus)
    return corpus


def fuzz(parser, build_folder, seconds, keep_going):
    folder = build_folder / "fuzz" / parser
    corpus = gather_corpus(parser, build_folder, folder / "corpus")
    limits = [
        f"-max_total_time={seconds}",
        "-max_len=8192",
        "-timeout=60",
        "-malloc_limit_mb=4096",
        "-close_fd_mask=2",
        "-print_final_stats=1",
    ]
    if keep_going:
        limits += ["-fork=1", "-ignore_crashes=1"]
    began, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    with open(folder / "log", "wb") as log:
        status = run_target(
            "fuzzer", parser, build_folder, [*limits, f"-artifact_prefix={folder}/", corpus], stderr=log
        )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    runs = max(map(int, re.findall(rb"^#(\d+)", (folder / "log").read_bytes(), re.MULTILINE)), default=0)
    status = status or any(folder.glob("*-*"))
    verdict = f"findings: see {folder}" if status else "no finding"
    print(f"{parser}: {runs} inputs in {time.monotonic() - began:.0f} s, {cpu:.0f} s of CPU; {verdict}", flush=True)
    return not status


def replay(parser, build_folder):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        inputs = sorted(gather_corpus(parser, build_folder, Path(folder) / "corpus").iterdir())
        status = run_target("replay", parser, build_folder, inputs, stderr=log)
        log.seek(0)
        messages = log.read().decode(errors="replace")
    print(f"{parser}: {len(inputs)} inputs", "FAILED at" + messages.rpartition("replaying")[2] if status else "passed")
    return not status


def main():
    command_line = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command_line.add_argument("action", choices=["build", "fuzz", "replay"])
    command_line.add_argument("folder", type=lambda name: Path(name).resolve(), help="the build folder")
    command_line.add_argument("parsers", nargs="*", default=PARSERS, help="default: " + " ".join(PARSERS))
    command_line.add_argument("--seconds", type=int, default=600, help="for each parser")
    command_line.add_argument("--keep-going", action="store_true", help="collect findings instead of stopping")
    options = command_line.parse_intermixed_args()
    if options.action == "build":
        return build(options.folder)
    if options.action == "fuzz":
        return not all(
            [fuzz(parser, options.folder, options.seconds, options.keep_going) for parser in options.parsers]
        )
    return not all([replay(parser, options.folder) for parser in options.parsers])


if __name__ == "__main__":
    sys.exit(main())
