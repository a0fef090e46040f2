"""The manual, --help and the completions: their examples run, and they agree with the option table.

In a page, a ```console block holds commands after "$ " (a trailing backslash continues one), each followed by its
output and messages. A page's commands share one shell, in a copy of data/. Runs of blanks compare equal, and a line
of "..." stands for any lines.
"""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = ["minmax", "mean3", "compare", "colsum", "lu", "info", "merge"]
MANUAL = (ROOT / "man/arrstat.1").read_text().replace("\\-", "-")


@pytest.fixture
def shell(arrstat):
    """Runs a script among the samples, with the program on the PATH, and returns all that it printed."""
    shutil.copytree(ROOT / "data", arrstat.folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "data", arrstat.folder / "data")
    env = arrstat.shell_environment(LC_ALL="C")

    def run(script):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(["bash", "-c", script], cwd=arrstat.folder, env=env, check=False, **streams)

    return run


def examples_in(page):
    blocks = re.findall(r"^( *)```console\n(.*?)^\1```", page.read_text(), re.M | re.S)
    text = "".join(re.sub(f"(?m)^{indent}", "", block) for indent, block in blocks)
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M)


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def option_lines(arrstat, *command):
    return re.findall(r"^  (?:(-.),|   ) (--[a-z-]+) (\S*)", arrstat.text(*command, "--help"), re.M)


def fields_in_help(arrstat, command):
    return re.search(r"^Fields:\n(.*?)\n\n", arrstat.text(command, "--help"), re.M | re.S)[1].split()


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)], ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(shell, page):
    examples = examples_in(page)
    separator = "\nkept=$?; printf '\\0'; (exit $kept)\n"
    outputs = shell(separator.join(command for command, _ in examples)).stdout.decode().split("\0")
    for (command, shown), printed in zip(examples, outputs, strict=True):
        pattern = "".join(r"(.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in squeezed(shown))
        assert re.fullmatch(pattern, "".join(line + "\n" for line in squeezed(printed))), f"$ {command}\n{printed}"


def test_examples_in_the_help_and_the_man_page_run(arrstat, shell):
    helps = "".join(arrstat.text(command, "--help") for command in COMMANDS)
    lines = "".join(re.findall(r"^Examples:\n(.*?\n)\n", helps, re.M | re.S)).splitlines()
    lines += re.search(r"EXAMPLES\n\.nf\n(.*?)\.fi", MANUAL, re.S)[1].replace("\\(aq", "'").splitlines()
    assert len(lines) > 2 * len(COMMANDS)
    for line in lines:
        done = shell(line)
        assert done.returncode == (line.strip() == "arrstat compare actual.npy expected.npy"), (line, done.stdout)


def test_overview_lists_the_commands(arrstat):
    listed = re.search(r"^Commands:\n(.*?)\n\n", arrstat.text("--help"), re.M | re.S)[1]
    assert [line.split()[0] for line in listed.splitlines()] == COMMANDS
    assert re.findall(r"^\.TP\n\.B ([a-z][a-z0-9]+)$", MANUAL, re.M) == [
        "minmax", "colsum", "mean3", "compare", "lu", "info", "merge",
    ]  # fmt: skip


def test_man_page_has_every_option_and_field(arrstat):
    options = {name for command in COMMANDS for line in option_lines(arrstat, command) for name in line[:2] if name}
    described = " ".join(re.findall(r"^\.TP\n(.*)", MANUAL, re.M))
    assert set(re.findall(r"(?<= )--?[a-zA-Z0][a-z-]*", described)) == options
    for command in COMMANDS[:-1]:
        assert set(re.split(r"[ .]", " ".join(fields_in_help(arrstat, command)))) <= set(re.findall(r"\w+", MANUAL))


@pytest.mark.skipif(not shutil.which("mandoc"), reason="needs mandoc")
def test_man_page_is_well_formed():
    subprocess.run(["mandoc", "-Tlint", "-Wwarning", ROOT / "man/arrstat.1"], check=True)


def paths_in(value, prefix=""):
    if isinstance(value, dict):
        return {path for name, inner in value.items() for path in paths_in(inner, f"{prefix}.{name}")}
    return paths_in(value[0], prefix) if isinstance(value, list) and value else {prefix[1:]}


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        ("minmax", ["--by column weather.csv", "--by row layers.npz"]),
        ("colsum", ["weather.csv", "--by row layers.npz"]),
        ("mean3", ["scan.npy --pair moved.npy", "layers.npz:weight -c 0-2", "points.csv"]),
        ("compare", ["actual.npy expected.npy", "layers.npz:bias other.npz:x"]),
        ("lu", ["--check matrix.csv", "other.npz:m", "labelled.csv"]),
        ("info", ["weather.csv layers.npz"]),
    ],
)
def test_print_knows_the_fields_that_results_have(arrstat, shell, command, lines):
    arrstat.write("points.csv", "x,y,z,label\n1,2,3,a\n")
    arrstat.write("labelled.csv", "row,x\nonly,2\n")
    np.savez(arrstat.folder / "other.npz", x=np.full(4, 9.5, "float32"), m=np.eye(2))
    found = set()
    for line in lines:
        for result in shell(f"arrstat {command} {line} --json 2>/dev/null").stdout.splitlines():
            found |= {re.sub(r"^(columns|rows)\.", "", path) for path in paths_in(json.loads(result))}
    assert found == set(fields_in_help(arrstat, command))


def complete_in_bash(shell, *words):
    """The last word is the one being typed."""
    script = f"""source {shlex.quote(str(ROOT))}/completions/arrstat.bash
        COMP_WORDS=({shlex.join(["arrstat", *words])}); COMP_CWORD={len(words)}
        _arrstat arrstat "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
    return shell(script).stdout.decode().split()


def test_bash_completion(arrstat, shell):
    assert complete_in_bash(shell, "") == COMMANDS
    for command in COMMANDS:
        assert complete_in_bash(shell, command, "--") == [name for _, name, _ in option_lines(arrstat, command)]
    assert complete_in_bash(shell, "minmax", "--by", "") == ["all", "column", "row"]
    assert complete_in_bash(shell, "--json", "minmax", "--device", "=", "g") == ["gpu"]
    assert complete_in_bash(shell, "minmax", "-p", "min,arg") == ["min,argmin", "min,argmax"]
    assert complete_in_bash(shell, "minmax", "-o", "") == complete_in_bash(shell, "minmax", "--json", "") == []


@pytest.mark.parametrize(("option", "count"), [("--dtype", 13), ("--format", 9)])
def test_completions_offer_values_that_are_taken(arrstat, shell, option, count):
    values = complete_in_bash(shell, "info", option, "")
    assert len(values) == count
    assert f"({' '.join(values)})" in (ROOT / "completions/_arrstat").read_text()
    for value in values:
        assert "cannot open" in arrstat.error("info", option, value, "absent")


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
def test_zsh_completion(arrstat, terminal):
    terminal.type("exec zsh -f\n")
    terminal.type(f"fpath+=({ROOT}/completions); autoload compinit; compinit -uD; LISTMAX=999; echo set''up\n")
    terminal.wait_for("setup")
    terminal.type("arrstat col\t--by=r\t--dev\tg\t-p mis\t")
    terminal.wait_for("arrstat colsum --by=row --device=gpu -p missing")
    for command in ("compare", "lu"):
        terminal.type(f"\x15\x0carrstat {command} --\t")
        terminal.wait_for(*(name for _, name, _ in option_lines(arrstat, command)), "whichever finishes first")
