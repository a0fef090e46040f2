#!/usr/bin/env python3
"""Times arrstat beside its peers on data that it makes, checks the answers, and prints medians and ratios."""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from harness import Bench  # noqa: E402

HERE = Path(__file__).parent
PARTS = sorted(path.stem for path in HERE.glob("*.py") if path.stem not in ("run", "harness", "chart"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("parts", nargs="*", help="default: all of " + " ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of the large inputs")
    parser.add_argument("--runs", type=int, default=5, help="the most runs behind a median; slow commands get fewer")
    parser.add_argument("--save", type=Path, help="also write the rows here, as JSON Lines")
    options = parser.parse_args()
    # These pin OpenBLAS to an older kernel, which would slow the peers.
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.pop("OPENBLAS_L2_SIZE", None)
    for part in options.parts or PARTS:
        module = importlib.import_module(part)
        with tempfile.TemporaryDirectory() as folder:
            print(f"\n== {part}: {module.__doc__}", flush=True)
            module.run(Bench(part, options, Path(folder)))


if __name__ == "__main__":
    main()
