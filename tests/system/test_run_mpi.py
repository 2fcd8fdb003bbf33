"""`flopwatch run` counts each MPI call once, in any language."""

import os
import re
import shutil
from pathlib import Path

import pytest

from saved import Saved
from traffic import FORTRAN_FLAGS, check_counts


def check_traffic(run, result):
    check_counts(Saved(run.folder / "run.json"))
    assert result.stdout.endswith("16\n")
    assert result.stderr.count("flopwatch (rank") == 1


@pytest.fixture(scope="module")
def traffic(run_once):
    return run_once.compile("unmodified/traffic.c")


@pytest.mark.parametrize("flags", [[], ["-fno-plt", "-Wl,-z,now"], ["-fno-pie", "-no-pie"]])
def test_c(run, flags):
    check_traffic(run, run.profiled(run.compile("unmodified/traffic.c", *flags)))


@pytest.mark.parametrize("binding", ["header", "module", "f08"])
def test_fortran(run, binding):
    if not shutil.which(run.mpifort) or not shutil.which("gfortran"):
        pytest.skip("needs a Fortran compiler")
    flags = f"-D{binding}", *FORTRAN_FLAGS
    check_traffic(
        run, run.profiled(run.compile("unmodified/traffic.F90", *flags, compiler=run.mpifort))
    )


if (INTEL := Path(__file__).parents[2] / "build/intel-mpi").exists():  # by `make test-others`

    def test_intel_mpi_takes_the_layer_for_mpich(run):
        if run.mpi_family() != "mpich":
            pytest.skip("needs the layer for MPICH")
        header = re.search(r"-I\S+", run(run.mpicc, "-show").stdout)[0]
        flags = header, f"-L{INTEL}/lib", f"-Wl,-rpath,{INTEL}/lib", "-lmpi"
        program = run.compile("unmodified/traffic.c", *flags, compiler="cc")
        variables = {"I_MPI_ROOT": str(INTEL), "I_MPI_FABRICS": "shm"}
        check_traffic(run, run.profiled(program, mpiexec=INTEL / "bin/mpiexec", env=variables))
        assert "Intel" in Saved(run.folder / "run.json").whole["provenance"]["mpi_version"]


def test_python(run):
    if run.mpicc != "/usr/bin/mpicc" or not os.path.isdir("/usr/lib/python3/dist-packages/mpi4py"):
        pytest.skip("needs Debian's mpi4py, which is for its default MPI")
    script = run.source / "tests/programs/unmodified/traffic.py"
    check_traffic(run, run.profiled("/usr/bin/python3", script))


def test_around_the_launcher(run, traffic):
    check_traffic(run, run.flopwatch("run", "-o", "run.json", "--", run.mpiexec, "-n", 2, traffic))


def test_behind_another_tool(run, traffic):
    result = run.profiled("env", "LD_BIND_NOW=1", traffic, env=run.preloading("spy"))
    assert result.stdout.count("the other tool saw MPI_Allreduce") == 8
    assert Saved(run.folder / "run.json").sums("count")["MPI_Allreduce"] == 8


def test_a_tool_that_links_mpi_does_not_make_the_launcher_the_owner(run, traffic):
    command = "run", "-o", "run.json", "--", "sh", "-c", f"{run.mpiexec} -n 2 {traffic}; true"
    run.flopwatch(*command, env=run.preloading("spy"))
    assert Saved(run.folder / "run.json").sums("count")["MPI_Barrier"] == 10


def test_a_profile_that_cannot_be_written_goes_to_the_working_folder(run, traffic):
    command = run.program("flopwatch"), "run", "-o", "/proc/missing/run.json", traffic
    assert run(run.mpiexec, "-n", 2, *command).stdout == "16\n"
    assert Saved(run.folder / "run.json").ranks == 2


def test_a_linked_program_is_counted_once_with_or_without_run(run):
    program = run.program("ranks"), "plain"
    run.profiled(*program)
    run.job(program, program, options="-log_mpi_calls -log_view :linked.json")
    under_run, linked = Saved(run.folder / "run.json"), Saved(run.folder / "linked.json")
    assert under_run.paths() == linked.paths()
    assert "Main Stage > Work > MPI_Allreduce" in linked.paths()
    for metric in ("count", "mpi_calls", "reduction_bytes"):
        assert under_run.sums(metric) == linked.sums(metric) != {}


@pytest.mark.parametrize("options", [[], ["-log_overhead", "0"], ["-log_overhead", "0.001"]])
def test_every_poll_is_counted(run, options):
    result = run.profiled(run.compile("unmodified/polling.c"), ranks=1, before=options)
    profile = Saved(run.folder / "run.json")
    polls = int(result.stdout)
    others = dict.fromkeys(["MPI_Irecv", "MPI_Isend", "MPI_Wait"], 100)
    assert profile.sums("count") == others | {"MPI_Test": polls}
    assert (
        profile.whole["tree"][profile.paths().index("Main Stage > MPI_Test")]["count"]["sum"]
        == polls
    )
    assert profile.sums("received_bytes") == {"MPI_Test": 400}
    assert not profile.whole["metadata"]
    assert "0.001" not in options or profile.sums("timed_calls")["MPI_Test"] < polls / 10


@pytest.mark.parametrize(
    ("function", "requests", "receiver"),
    [
        ("MPI_Testany", 16, "MPI_Testany"),
        ("MPI_Testany", 17, "MPI_Testany"),
        ("MPI_Testall", 16, "MPI_Testall"),
        ("MPI_Testsome", 40, "MPI_Testsome"),
        ("MPI_Iprobe", 1, "MPI_Recv"),
        ("MPI_Improbe", 1, "MPI_Mrecv"),
    ],
)
def test_an_untimed_poll_of_any_kind_loses_no_message(run, function, requests, receiver):
    program = run.compile("unmodified/polling.c")
    result = run.profiled(program, function, requests, ranks=1, before=["-log_overhead", "0.001"])
    profile = Saved(run.folder / "run.json")
    assert profile.sums("count")[function] == int(result.stdout)
    assert profile.sums("timed_calls")[function] < int(result.stdout) / 10
    assert profile.sums("received_bytes") == {receiver: 400}


def test_naming_the_mpi(run, traffic):
    check_traffic(run, run.profiled(traffic, before=["--mpi", run.mpi_family()]))


def test_naming_another_mpi_or_none_only_leaves_the_calls_uncounted(run, traffic):
    other = "mpich" if run.mpi_family() == "openmpi" else "openmpi"
    result = run.profiled(traffic, before=["--mpi", other])
    assert (
        result.stderr.count(f"--mpi says {other}, but the program's MPI is {run.mpi_family()}") == 1
    )
    assert run.profiled(traffic, before=["--mpi", "none"]).stdout == result.stdout == "16\n"
    assert run.files() == []


def test_a_stand_in_for_mpi_is_left_alone(run):
    (run.folder / "stub.c").write_text("int MPI_Init(int* argc, char*** argv) { return 5; }")
    (run.folder / "a.c").write_text(
        "int MPI_Init(int*, char***); int main() { return MPI_Init(0, 0); }"
    )
    run("cc", "-shared", "-fPIC", "stub.c", "-o", "stub.so")
    run("cc", "a.c", "./stub.so")
    assert "has no PMPI interface" in run.flopwatch("run", "./a.out", status=5).stderr


def test_ranks_on_other_hosts_may_not_get_the_environment(run, traffic):
    here, elsewhere = ["-n", 1, traffic], ["-n", 1, "env", "-u", "LD_PRELOAD", traffic]
    result = run.flopwatch("run", "-o", "run.json", "--", run.mpiexec, *here, ":", *elsewhere)
    assert "not all ranks have flopwatch" in result.stderr
    assert Saved(run.folder / "run.json.0").sums("count")["MPI_Barrier"] == 5
