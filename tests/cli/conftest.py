"""Runs the built program as a user would. ARRSTAT names it; ARRSTAT_DEVICE=gpu runs these tests on the card."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest


def skip_under_sanitizer():
    program = Path(os.environ["ARRSTAT"]).read_bytes()
    if b"__asan_init" in program or b"__tsan_init" in program:
        pytest.skip("a sanitizer has its own allocator and signal handlers")


class Arrstat:
    """The program, in a folder of the test's own."""

    def __init__(self, folder):
        self.binary = str(Path(os.environ["ARRSTAT"]).resolve())
        self.folder = folder

    def shell_environment(self, **variables):
        """Has the program on its PATH."""
        return os.environ | {"PATH": f"{Path(self.binary).parent}:{os.environ['PATH']}"} | variables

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


@pytest.fixture(scope="session")
def allocator_library(tmp_path_factory):
    skip_under_sanitizer()
    library = tmp_path_factory.mktemp("allocator") / "fail_allocation.so"
    source = Path(__file__).with_name("fail_allocation.c")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return str(library)


@pytest.fixture
def failing_allocator(arrstat, allocator_library):
    """Runs the program with one allocation failing: see fail_allocation.c."""

    def run(doomed, *arguments):
        env = {**os.environ, "LD_PRELOAD": allocator_library, "FAIL_ALLOCATION": str(doomed)}
        command = [arrstat.binary, *arguments, "--device", "cpu"]
        return subprocess.run(command, cwd=arrstat.folder, env=env, capture_output=True, timeout=60, check=False)

    return run


class Terminal:
    """A shell in a tmux of the test's own, with the program on its PATH."""

    def __init__(self, arrstat):
        self.folder = arrstat.folder
        self.env = arrstat.shell_environment(LC_ALL="C.UTF-8", HISTFILE=os.devnull)
        self.tmux("new-session", "-d", "-x", "120", "-y", "100", "env", "PS1=$ ", "bash", "--norc")
        self.wait_for("$")

    def tmux(self, *arguments):
        line = ["tmux", "-u", "-f", os.devnull, "-S", "tmux.socket", *arguments]
        return subprocess.run(line, cwd=self.folder, env=self.env, capture_output=True, text=True, check=True).stdout

    def type(self, keys):
        self.tmux("send-keys", "-l", "--", keys)

    def wait_for(self, *texts):
        """Returns the lines of the first screen that shows them all."""
        deadline = time.monotonic() + 30
        while True:
            screen = self.tmux("capture-pane", "-p")
            if all(text in screen for text in texts):
                return screen.rstrip().splitlines()
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)


@pytest.fixture
def terminal(arrstat):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    opened = Terminal(arrstat)
    yield opened
    opened.tmux("kill-server")
