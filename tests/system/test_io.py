"""-log_io on real files. Calls and bytes are exact."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from analysis import ids
from saved import Saved

COUNTS = "reads", "read_bytes", "writes", "written_bytes"


@pytest.fixture(scope="module")
def file_calls(run_once):
    flags = "-O2", "-D_FORTIFY_SOURCE=2", "-pthread"
    return run_once.compile("unmodified/file_calls.c", *flags, compiler="cc")


@pytest.fixture(scope="module")
def output(run_once):
    return run_once.compile("unmodified/output.c")


def saved_files(run):
    """By name, after checking that they add up to the run's figures."""
    profile = Saved(run.folder / "run.json").whole
    files = {Path(each["name"]).name: each for each in profile.get("files", ())}
    for index, metric in enumerate(COUNTS):
        in_total = profile["total"].get(metric, {"sum": 0})["sum"]
        assert sum(counts(each)[index] for each in files.values()) == in_total
    return files


def counts(file):
    return sum(file["reads"]), file["read_bytes"], sum(file["writes"]), file["written_bytes"]


def written(files):
    return {name: each["written_bytes"] for name, each in files.items() if each["written_bytes"]}


def files_of(run, *command, before=(), **keywords):
    run.flopwatch("run", "-o", "run.json", *before, "--", *command, **keywords)
    return saved_files(run)


@pytest.mark.without_mpi
def test_every_kind_of_call_counts_once(run, file_calls):
    own_files = "-log_live", "live", "-log_live_interval", "0.01"
    files = files_of(run, file_calls, "every_call", before=own_files)
    assert written(files) == {"posix": 2110, "stream": 12_000, "wide": 5, "errno": 1}
    posix = files["posix"]
    assert (posix["opens"], posix["syncs"], posix["read_bytes"]) == (1, 2, 4010)
    assert (posix["reads"], posix["writes"]) == 2 * ([1, 1, 2, 0, 0, 0, 0],)
    assert (files["stream"]["opens"], files["stream"]["read_bytes"]) == (2, 12_000)
    assert files[""]["opens"] == 1
    read_back = json.loads(run.flopwatch("view", "run.json", "-f", "json").stdout)
    assert read_back["files"] == list(files.values())


@pytest.mark.without_mpi
@pytest.mark.parametrize(
    ("way", "expected"),
    [
        ("no_files", {}),
        ("reused_descriptors", {"first": 1, "second": 20, "third": 4000}),
        ("direct", {"direct": 1 << 20}),
        ("interrupted_reads", {"cancelled": 5, "afterwards": 6}),
    ],
)
def test_what_a_program_may_do(run, file_calls, way, expected):
    assert written(files_of(run, file_calls, way)) == expected


@pytest.mark.without_mpi
def test_writes_from_signal_handlers(run, file_calls):
    sizes = written(files_of(run, file_calls, "handlers"))
    assert sizes.pop("main") > 0
    assert sizes == {f"handler{digit}": 150 for digit in range(10)}


@pytest.mark.without_mpi
def test_behind_another_tool_that_wraps_the_same_calls(run, file_calls):
    files = files_of(run, file_calls, "every_call", env=run.preloading("failing_calls"))
    assert written(files) == {"posix": 2110, "stream": 12_000, "wide": 5, "errno": 1}


@pytest.mark.without_mpi
def test_among_thousands_of_files_the_costliest_keeps_its_name(run, file_calls):
    files = files_of(run, file_calls, "many_files")
    assert len(files) == 101
    assert sum(written(files).values()) == 3000 * ((1 << 20) + 2)
    assert files["log"]["written_bytes"] > 2000 << 20


@pytest.mark.without_mpi
def test_it_can_be_switched_off(run, file_calls):
    assert files_of(run, file_calls, "direct", before=["-log_io", "no"]) == {}
    assert (
        "io"
        not in json.loads(run.flopwatch("view", "run.json", "-f", "analysis").stdout)["account"]
    )


@pytest.mark.without_mpi
@pytest.mark.skipif(not shutil.which("strace") or not shutil.which("gfortran"), reason="needs both")
def test_fortran_agrees_with_strace(run):
    (run.folder / "io.f90").write_text(
        """real(8) :: field(50000) = 1, seconds = 0
        open(10, file="text.dat"); write(10, *) field(:999); close(10)
        open(11, file="raw.dat", form="unformatted"); write(11) field; rewind(11); read(11) field
        do while (seconds < 0.125); call cpu_time(seconds); end do
        end"""
    )
    run("gfortran", "io.f90", "-o", "io")
    run("strace", "-y", "-s0", "-e", "trace=read,write,writev", "-o", "calls", "./io")
    traced = Counter()
    for verb, name, size in re.findall(
        r"(read|write)v?\(.*/(\w+\.dat)>.* = (\d+)", run.read("calls")
    ):
        traced.update({(name, verb): 1, (name, f"{verb} bytes"): int(size)})
    files = files_of(run, "./io")
    for name in ("text.dat", "raw.dat"):
        keys = "read", "read bytes", "write", "write bytes"
        assert counts(files[name]) == tuple(traced[name, key] for key in keys)
    assert files["raw.dat"]["written_bytes"] >= 400_008


def test_mpi_io_counts_once_and_is_no_communication(run, output):
    assert "Written" in run.profiled(output).stderr
    (file,) = saved_files(run).values()
    assert file["name"] == str(run.folder / "out")
    assert counts(file) == (2, 60, 200_004, 2 * (800_000 + 1_000_000 + 500))
    assert (file["ranks"], file["opens"], file["syncs"]) == (2, 2, 2)
    assert Saved(run.folder / "run.json").sums("written_bytes") == {
        "MPI_File_write_at": 1_600_000,
        "MPI_File_write_at_all": 2_000_000,
        "MPI_File_iwrite_at": 1000,
    }
    assert "communication" not in ids(run, "run.json")


def test_one_rank_that_writes_for_all(run, output):
    run.profiled(output, "serial")
    (file,) = saved_files(run).values()
    assert (counts(file), file["ranks"], file["slowest_rank"]) == ((0, 0, 400_000, 3_200_000), 1, 0)
    analysis = json.loads(run.flopwatch("view", "run.json", "-f", "analysis").stdout)
    assert analysis["account"]["io"] > 0
    assert sum(analysis["account"].values()) == pytest.approx(analysis["seconds"])


@pytest.mark.without_mpi
def test_tiny_calls_are_all_counted_though_only_some_are_timed(run):
    writing = "dd", "if=/dev/zero", "of=out", "bs=2", "count=150000"
    files = files_of(run, *writing, before=("-log_overhead", "0.001"))
    assert counts(files["out"]) == (0, 0, 150_000, 300_000)
    assert Saved(run.folder / "run.json").whole["total"]["untimed_file_calls"]["sum"] > 50_000
