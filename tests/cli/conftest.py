"""Runs the built program as a user would. ARRSTAT names it; ARRSTAT_DEVICE=gpu runs these tests on the card."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


class Arrstat:
    """The program, in a folder of the test's own."""

    def __init__(self, folder):
        self.binary = str(Path(os.environ["ARRSTAT"]).resolve())
        self.folder = folder

    def write(self, name, content):
        """Stores text, bytes or an array (raw unless the name ends in .npy), and returns the name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, np.ndarray):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        elif path.suffix == ".npy":
            np.save(path, content)
        else:
            path.write_bytes(content.tobytes())
        return name

    def load(self, name):
        return np.load(self.folder / name)

    def run(self, *arguments, status=0, stdin=b"", env=None, **options):
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            [self.binary, *map(str, arguments)],
            input=stdin,
            stderr=subprocess.PIPE,
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            timeout=300,
            check=False,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    def text(self, *arguments, **options):
        return self.run(*arguments, **options).stdout.decode()

    def results(self, *arguments, **options):
        return [json.loads(line) for line in self.run(*arguments, "--json", **options).stdout.splitlines()]

    def result(self, *arguments, **options):
        (only,) = self.results(*arguments, **options)
        return only

    def error(self, *arguments, **options):
        """The one line of a run that must end with status 2 and no result."""
        done = self.run(*arguments, status=2, **options)
        assert not done.stdout
        (line,) = done.stderr.decode(errors="replace").splitlines()
        assert line.startswith("arrstat: ")
        return line


@pytest.fixture
def arrstat(tmp_path):
    return Arrstat(tmp_path)
