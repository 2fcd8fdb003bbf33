"""The help, the man page, the completions and the module file, as installed, and the tutorial."""

import json
import os
import re
import shutil

import pytest

from docs import SOURCE

OPTIONS = re.findall(r"^\| `(-\w+)", (SOURCE / "docs/options.md").read_text(), re.MULTILINE)
COMMANDS = ["run", "view", "diff", "scale", "history", "jobs", "top", "timeline", "help"]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def test_help_on_run_lists_every_option(run):
    text = run.flopwatch("help", "run").stdout
    assert sorted(re.findall(r"^  (-[a-z]\w+)", text, re.MULTILINE)) == sorted(OPTIONS)
    assert "no command 'rnu'" in run.flopwatch("help", "rnu", status=2).stderr


@pytest.mark.parametrize("command", [[], *([each] for each in COMMANDS)])
def test_help_is_that_of_the_option(run, command):
    text = run.flopwatch("help", *command).stdout
    assert text == run.flopwatch(*command, "--help").stdout
    assert " ".join(["flopwatch", *command, "[OPTIONS]"]) in text


@needs("man")
def test_the_man_page(run, prefix):
    page = run("man", "--warnings", "-M", prefix / "share/man", "flopwatch")
    assert page.stderr == ""
    assert {*OPTIONS, *COMMANDS, "--fail-over", "FLOPWATCH_OFF"} <= set(page.stdout.split())


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("hi", "history"),
        ("help v", "view"),
        ("diff --fail-o", "--fail-over --fail-on-change"),
        ("run -log_sam", "-log_sample -log_sample_rate"),
        ("run -- ./app -lo", ""),
    ],
)
def test_completion_in_bash(run, prefix, words, offered):
    script = f"""source {prefix}/share/bash-completion/completions/flopwatch.bash
        COMP_WORDS=(flopwatch {words}) COMP_CWORD={len(words.split())}
        _flopwatch; echo ${{COMPREPLY[*]}}"""
    assert run("bash", "-c", script).stdout == offered + "\n"


@needs("zsh")
@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("hist", "history"),
        ("run -log_overh", "run -log_overhead"),
        ("diff --inc", "diff --inconclusive"),
    ],
)
def test_completion_in_zsh(run, prefix, typed, completed):
    """A function in place of the command writes down the line that the shell has completed."""
    set_up = f"fpath=({prefix}/share/zsh/site-functions $fpath); autoload compinit; compinit -uD"
    script = f"""zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell '{set_up}; flopwatch() {{ echo "$*" > line; exit }}; echo READY$?'
        zpty -r shell output '*READY0*'
        zpty -w shell $'flopwatch {typed}\\t'
        zpty -r shell > /dev/null; :"""
    run("zsh", "-fc", script)
    assert run.read("line") == completed + "\n"


@needs("modulecmd")
@pytest.mark.parametrize("is_linked", [False, True])
def test_the_module_file(run, prefix, is_linked):
    modules = prefix / "share/modulefiles"
    if is_linked:
        (run.folder / "flopwatch").symlink_to(modules / "flopwatch")
    script = (
        'eval "$(modulecmd sh load flopwatch)"; command -v flopwatch; pkg-config --exists flopwatch'
    )
    result = run("sh", "-c", script, env={"MODULEPATH": str(run.folder if is_linked else modules)})
    assert result.stdout == f"{prefix}/bin/flopwatch\n"


def test_the_tutorial(run, prefix):
    """On a busy machine, the ranks wait for a core more than for each other."""
    page = (SOURCE / "docs/tutorial.md").read_text()
    commands = "".join(re.findall(r"^```sh\n(.*?)^```$", page, re.MULTILINE | re.DOTALL))
    result = run(
        "bash",
        "-ec",
        commands,
        env={"PATH": f"{prefix}/bin{os.pathsep}{os.environ['PATH']}"},
        timeout=600,
    )
    answers = re.findall(r"^\d+ iterations$", result.stdout, re.MULTILINE)
    assert answers == 2 * [re.search(r"^\d+ iterations$", page, re.MULTILINE)[0]]
    analysis = json.loads(run.flopwatch("view", "slow.json", "-f", "analysis").stdout)
    assert analysis["findings"][0]["id"] in ("uneven-work", "shared-cores")
    assert "escape_time" in run.read("slow.html")
