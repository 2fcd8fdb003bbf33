"""Sampling under `flopwatch run`. FLOPWATCH_STRESS_SECONDS lengthens the tests of harm."""

import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

from live import OFTEN, states, top, wait_until
from sampled import functions, remarks, stacks

alone = pytest.mark.without_mpi
SECONDS = int(os.environ.get("FLOPWATCH_STRESS_SECONDS", "4"))
OPTIMISED = "-O2", "-fomit-frame-pointer"


def profile(run, *command, before=(), **keywords):
    return run.flopwatch("run", "-o", "run.json", *before, "--", *command, **keywords)


def hot(run, *flags):
    return run.compile("unmodified/hot.c", *OPTIMISED, *flags, "-ldl", compiler="cc")


def plugin(run, function, file, *flags):
    flags = "-shared", "-fPIC", f"-DWORK={function}", *OPTIMISED, *flags
    return run.compile("unmodified/hot_plugin.c", *flags, compiler="cc").rename(run.folder / file)


def line_with(run, file, words):
    lines = (run.source / "tests/programs" / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if words in line)


def require_libdw(run):
    if "libdw" not in run("ldd", run.program("flopwatch")).stdout:
        pytest.skip("needs a command that was built with libdw")


@alone
def test_optimised_code_and_sleep_get_their_stacks(run):
    overview = profile(run, hot(run), "solve", "doze", options="-log_system no").stderr
    assert re.search(r"\n\n  Function \(sampled\).*\n(.*\n)?  relax_cells ", overview)
    found = stacks(run)
    assert "Main Stage;main;solve;relax_cells" in found
    assert any(path.startswith("Main Stage;main;doze;usleep;") for path in found)
    assert "asleep in doze" in overview
    assert "Most time on a core goes to 'relax_cells'" in " ".join(overview.split())


@alone
def test_a_sleeping_stack_is_whole_without_its_frame_pointer(run):
    profile(run, hot(run, "-O0", "-fno-omit-frame-pointer"), "doze")
    assert any(path.startswith("Main Stage;main;doze;usleep;") for path in stacks(run))


@alone
def test_the_command_adds_inlined_functions_and_lines_only_from_the_same_build(run):
    require_libdw(run)
    program = hot(run, "-g")
    profile(run, program, "solve")
    spin = functions(run)["spin"]
    assert (spin["file"][-6:], spin["line"]) == ("spin.h", line_with(run, "spin.h", "hot line"))
    assert spin["callers"][0]["name"] == "relax_cells"
    with_lines = stacks(run)
    run.flopwatch("view", "run.json", "-o", "kept.json")
    assert stacks(run, "kept.json") == with_lines

    for change in (lambda: hot(run, "-g", "-O1"), program.unlink):
        change()
        assert "spin" not in functions(run)
        assert functions(run)["relax_cells"]["line"] is None
        assert functions(run, "kept.json")["spin"] == spin


@alone
def test_stripped_code_is_shown_under_its_file(run):
    profile(run, hot(run, "-s"), "solve")
    assert "Main Stage;[hot]" in stacks(run)


@alone
@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_libraries_that_take_each_others_place_keep_their_names(run, build_id):
    steps = []
    for name in ("first", "second"):
        steps += ["library", plugin(run, name, f"lib{name}.so", f"-Wl,--build-id={build_id}"), name]
    profile(run, hot(run), *steps)
    found = functions(run)
    assert [found[name]["library"] for name in ("first", "second")] == [
        "libfirst.so",
        "libsecond.so",
    ]


@alone
def test_the_program_gets_the_signal_back_when_it_wants_it(run):
    assert profile(run, hot(run), "signal").stdout == "default 1, signals 0\n"
    assert remarks(run).startswith("Sampling stopped early, since the program uses the signal")
    assert "relax_cells" in functions(run)


@alone
def test_with_cuda_it_stays_off_unless_asked_for(run):
    library = plugin(run, "cuInit", "libcuda.so.1")
    program = hot(run, "-Wl,--no-as-needed", library)
    assert "not sampled, since the program has loaded CUDA" in profile(run, program, "solve").stderr
    assert "CUDA" in run.flopwatch("view", "run.json", "-f", "functions", status=2).stderr
    profile(run, program, "solve", before=["-log_sample"])
    assert "relax_cells" in functions(run)
    profile(run, hot(run), "library", library, "cuInit")
    assert remarks(run).startswith("Sampling stopped early, since the program has loaded CUDA")


PYTHON = """
import ctypes, time

def relax():
    end = time.thread_time() + 0.3
    while time.thread_time() < end: sum(range(20000))

class Größe:
    def step(self):
        sorted([1], key=lambda _: relax())
        ctypes.CDLL("./libnative.so").native(ctypes.c_double(0.4))
        time.sleep(0.4)

Größe().step()
"""


@alone
@pytest.mark.parametrize("python", [sys.executable, "build/python/bin/python"])
def test_pythons_functions_stand_among_the_native_ones(run, python):
    interpreter = run.source / python
    check = "import sys; print((3, 11) <= sys.version_info < (3, 15))"
    if not interpreter.exists() or run(interpreter, "-c", check).stdout != "True\n":
        pytest.skip("needs this Python, from 3.11 to 3.14")
    plugin(run, "native", "libnative.so")
    (run.folder / "app.py").write_text(PYTHON)
    profile(run, interpreter, "app.py")
    found = stacks(run)
    step = "Main Stage;<module>;Größe.step;"
    assert step + "Größe.step.<locals>.<lambda>;relax" in found
    assert any(re.fullmatch(step + ".*ffi_call.*;native", path) for path in found)
    assert any(path.startswith(step) and "sleep" in path for path in found)
    assert (functions(run)["relax"]["file"], functions(run)["relax"]["line"]) == (
        str(run.folder / "app.py"),
        6,
    )


def test_mpi_calls_have_their_call_sites_and_functions_their_ranks(run):
    run.profiled(run.compile("unmodified/hot.c", *OPTIMISED, "-DWITH_MPI", "-ldl"), "job")
    found = stacks(run)
    assert any(
        re.fullmatch(r"Main Stage;main;(as_job;)?exchange_halo;MPI_Wait", path) for path in found
    )
    assert not any(";MPI_Wait;" in path for path in found)
    relax = functions(run)["relax_cells"]
    assert (relax["min"], relax["max_rank"]) == (0, 1)


def test_a_hang_shows_the_line_the_peer_and_a_process(run):
    require_libdw(run)
    program = run.compile("unmodified/hot.c", "-g", *OPTIMISED, "-DWITH_MPI", "-ldl")
    line = line_with(run, "unmodified/hot.c", "waiting line")
    place = (
        r"MPI_Wait \(0 from rank 1, tag 20; 1 from rank 0, tag 21\).* "
        rf"Stack: exchange_halo \(hot.c:{line}\) < "
    )
    command = run.mpiexec, "-n", 2, run.program("flopwatch"), "run", "-o", "run.json", "--"
    with run.start(*command, program, "hang", options=OFTEN) as job:
        wait_until(lambda: re.search(place + r".* Rank 0 is process \d+ on ", top(run)))
        process = re.search(r"is process (\d+)", top(run))
        assert process is None or os.path.samefile(f"/proc/{process[1]}/exe", program)
        # The launcher kills all ranks once one has ended, maybe before another's last words.
        ranks = [state["process"] for state in states(run)]
        launcher = int(Path(f"/proc/{ranks[0]}/stat").read_text().rpartition(")")[2].split()[1])
        os.kill(launcher, signal.SIGSTOP)
        try:
            for rank in ranks:
                os.kill(rank, signal.SIGTERM)
            wait_until(lambda: not any(os.path.exists(f"/proc/{rank}/exe") for rank in ranks))
        finally:
            os.kill(launcher, signal.SIGCONT)
        job.communicate()
    assert re.search(place, " ".join(run.flopwatch("view", "live").stdout.split()))


@alone
def test_go_reads_the_pprof_format(run):
    profile(run, hot(run), "solve")
    result = run.flopwatch("view", "run.json", "-o", "run.pprof", status=None)
    if "without protozero" in result.stderr or not shutil.which("go"):
        pytest.skip("needs protozero and Go")
    table = run("go", "tool", "pprof", "-top", "-unit=us", "run.pprof").stdout
    own = stacks(run)["Main Stage;main;solve;relax_cells"]
    assert abs(int(re.search(r"(\d+)us .* relax_cells", table)[1]) - own) <= 20


@alone
def test_nothing_that_a_program_does_is_disturbed(run):
    command = run.program("restless"), SECONDS
    result = profile(run, *command, before=["-log_sample_rate", 1000], timeout=120 + 3 * SECONDS)
    assert result.stdout == "done\n"
    assert remarks(run) == ""
    assert {"compute", "throw_from"} <= set(functions(run))
    assert run.files() == ["run.json"]


@alone
def test_fortran_with_large_frames_and_openmp(run):
    flags = *OPTIMISED, "-fopenmp", "-fstack-arrays", "-fno-inline"
    program = run.compile("unmodified/large_frames.f90", *flags, compiler="gfortran")
    result = profile(
        run, program, SECONDS / 4, before=["-log_sample_rate", 1000], timeout=120 + 3 * SECONDS,
        env={"OMP_STACKSIZE": "16M"},
    )  # fmt: skip
    assert result.stdout == "done\n"
    ends = [
        path.split(";")[0] for path in stacks(run) if path.endswith("MAIN__._omp_fn.0;heat::step")
    ]
    assert set(ends) == {"Main Stage", "Other threads"}


def program_in(run, file):
    return json.loads(run.read(file))["run"]["program"].rsplit("/", 1)[-1]


@alone
@pytest.mark.parametrize(
    "script",
    [
        ["sh", "-c", "mkdir out; ./hot solve | cat; sleep 0"],
        ["bash", "-c", "./hot solve; exec cp hot copy"],
        [sys.executable, "-c", "import subprocess; subprocess.run(['./hot', 'solve'])"],
    ],
)
def test_a_script_gives_way_to_the_program_below_it(run, script):
    hot(run)
    assert profile(run, *script).stderr.count("the profile is saved") == 1
    assert program_in(run, "run.json") == "hot"
    assert not (run.folder / "run-2.json").exists()


def test_a_job_takes_the_name_from_a_tool_that_ran_before_it(run):
    hot(run).rename(run.folder / "mesher")
    run.compile("unmodified/hot.c", "-DWITH_MPI", "-ldl")
    profile(run, "sh", "-c", f"./mesher solve; {run.mpiexec} -n 2 ./hot job")
    assert [program_in(run, name) for name in ("run.json", "run-2.json")] == ["hot", "mesher"]


@alone
def test_a_scripts_tools_leave_its_streams_and_reports_alone(run):
    hot(run)
    script = "./hot solve >said 2>&1; echo done"
    result = profile(run, "sh", "-c", script, before=["-log_view", ":report.txt,:stdout"])
    assert (result.stdout, result.stderr, run.read("said")) == ("done\n", "", "")
    assert run.files() == ["hot", "run.json", "said"]


@alone
def test_programs_that_end_together_each_keep_a_profile(run):
    hot(run)
    profile(run, "sh", "-c", "for i in 1 2 3 4; do ./hot solve & done; wait")
    assert run.files() == ["hot", "run-2.json", "run-3.json", "run-4.json", "run.json"]


@alone
def test_a_namespace_can_be_entered_as_without_flopwatch(run):
    program = hot(run)
    alone = run(program, "unshare").stdout
    assert profile(run, program, "unshare").stdout == alone
    assert run.flopwatch("run", "-log_live", "live", "--", program, "unshare").stdout == alone


@alone
def test_a_small_stack_for_signals_ends_the_sampling(run):
    profile(run, hot(run), "small_stack", "solve")
    assert "small stack" in remarks(run)


@alone
def test_time_with_signals_blocked_is_called_that(run):
    profile(run, hot(run), "blocked")
    assert any(path.endswith(";[signals blocked]") for path in stacks(run))
    assert "pthread_sigmask" not in functions(run)
