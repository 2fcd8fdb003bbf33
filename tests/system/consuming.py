"""Building and checking the project in consumer/, outside the checkout."""

import os
import shutil
from pathlib import Path

from report import Report

APP = Path(__file__).parent / "consumer" / "app.c"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def committed_copy(run):
    """A git repository with the source as it is now."""
    repository = run.folder / "repository"
    left_out = shutil.ignore_patterns("build", ".git", "node_modules")
    shutil.copytree(run.source, repository, ignore=left_out)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message=Everything")
    return repository


def build_with_cmake(run, *definitions):
    shutil.copytree(APP.parent, run.folder / "consumer")
    run("cmake", "-S", "consumer", "-B", "out", *(f"-D{each}" for each in definitions))
    run("cmake", "--build", "out", "--parallel", os.cpu_count(), timeout=800)
    return run.folder / "out"


def pkg_config(run, prefix, package):
    path = {"PKG_CONFIG_PATH": str(next(prefix.glob("**/pkgconfig")))}
    return run("pkg-config", "--cflags", "--libs", package, env=path).stdout.split()


def check_alone(run, program):
    assert Report(run(program, "-log_view").stdout)["Work"].flops == 1000


def check_job(run, program):
    result = run.job(*2 * [[program, "-log_view"]])
    report = Report(result.stdout)
    assert (report.ranks, report.total("Flops"), report["Work"].reductions) == (2, 2000, 1)
    assert result.stderr == ""
