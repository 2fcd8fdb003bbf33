"""`flopwatch run` leaves the program as it is, and says what became of the profile."""

import json
import os
import signal

import pytest

from consuming import pkg_config
from saved import Saved

NOTHING = "flopwatch: nothing was recorded"


def flopwatch_run(run, *words, **keywords):
    return run.flopwatch("run", *words, **keywords)


def test_arguments_and_streams_pass_through(run):
    words = ["", "a b", "--", "-o", "--help", "-log_view"]
    script = 'flopwatch=$1; shift; echo in | "$flopwatch" run -- sh -c "$0" sh "$@"'
    result = run(
        "sh",
        "-c",
        script,
        'cat; printf "[%s]" "$@"; echo err >&2',
        run.program("flopwatch"),
        *words,
    )
    assert result.stdout == "in\n" + "".join(f"[{word}]" for word in words)
    assert result.stderr.startswith(f"err\n{NOTHING}")


@pytest.mark.parametrize(
    ("script", "status"), [("exit 3", 3), ("kill $$", -signal.SIGTERM), ("kill -9 $$", -9)]
)
def test_the_status_passes_through(run, script, status):
    flopwatch_run(run, "--", "sh", "-c", script, status=status)


@pytest.mark.parametrize("command", [["true"], ["ls"], ["env", "sleep", "0"]])
def test_any_program_gets_a_profile(run, command):
    assert NOTHING not in flopwatch_run(run, "-o", "run.json", *command).stderr
    assert json.loads(run.read("run.json"))["run"]["plain_program"]


@pytest.mark.parametrize("command", [["sh", "-c", "ls; ls"], ["bash", "-c", "ls; (ls)"]])
def test_a_run_without_a_record_is_explained_once(run, command):
    assert flopwatch_run(run, *command).stderr.count(NOTHING) == 1
    assert run.files() == []


@pytest.mark.parametrize("with_mpi", [False, True])
def test_the_program_sees_the_same_symbols_signals_and_files(run, with_mpi):
    compiler = run.mpicc if with_mpi else "cc"
    program = run.compile("unmodified/surroundings.c", "-Wl,--no-as-needed", compiler=compiler)
    plain = run(program).stdout
    assert f"MPI_Init: {with_mpi:d}" in plain
    assert flopwatch_run(run, "-o", "run.json", program).stdout == plain
    assert run.read("result") == "the program's own"
    assert "run.json" in run.files()


@pytest.mark.parametrize("flags", [[], ["-fno-pie", "-no-pie"], ["-fno-plt", "-Wl,-z,now"]])
def test_so_does_a_program_that_is_linked_with_the_layer(run, prefix, flags):
    flags = *flags, "-Wl,--no-as-needed", *pkg_config(run, prefix, "flopwatch-mpi")
    program = run.compile("unmodified/surroundings.c", *flags)
    assert run(program, options="-log_view :run.json").stdout == run(program).stdout
    assert "run.json" in run.files()


def test_a_deleted_working_folder_stops_nothing(run):
    script = f'mkdir gone; cd gone; rmdir ../gone; exec "$0" run {run.program("alone")} plain'
    run("sh", "-c", script, run.program("flopwatch"), env={"HOME": str(run.folder)})
    [name] = run.files()
    assert Saved(run.folder / name).sums("flops") == {"Work": 1500}


def test_a_static_program_is_explained_and_runs(run):
    (run.folder / "a.c").write_text("int main(void) { return 7; }")
    run("cc", "-static", "a.c", "-o", "static")
    assert "'./static' is linked statically" in flopwatch_run(run, "./static", status=7).stderr


def test_a_program_with_address_sanitizer_still_starts(run):
    (run.folder / "a.c").write_text("int main(void) { return 7; }")
    run("cc", "-fsanitize=address", "a.c", "-o", "checked")
    flopwatch_run(run, "./checked", status=7, env=run.without_leak_check)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "run needs a program"),
        (["--", "./missing"], "cannot run './missing': No such file"),
        (["-log_view", "true"], "put -- before the program"),
        (["--mpi", "lam", "--", "true"], "--mpi takes one of auto, openmpi, mpich"),
        (["-o", "run.csv", "--", "true"], "saves the profile as JSON"),
        (["-o", "run.Folded", "--", "true"], "not as .Folded"),
        (["-o", "/proc/missing/run.json", "--", "true"], "cannot write the profile to"),
    ],
)
def test_bad_usage_names_the_cause(run, words, cause):
    assert cause in flopwatch_run(run, *words, status=2).stderr


def test_a_perfstubs_client_gets_the_overview_and_a_profile(run):
    result = flopwatch_run(run, run.program("perfstubs_client"), "every_macro", status=1)
    [name] = run.files()
    assert Saved(run.folder / name)["Step[7]", "Loop"]["count"]["sum"] == 2
    assert result.stdout == ""
    assert "perfstubs_client on 1 rank" in result.stderr
    assert result.stderr.endswith(f"flopwatch: the profile is saved in {run.folder / name}\n")


def test_the_users_own_preload_is_kept_and_wins(run):
    command = run.program("perfstubs_client"), "every_macro"
    keywords = {"env": run.preloading("printing_tool"), "status": 1}
    assert flopwatch_run(run, *command, **keywords).stdout == run(*command, **keywords).stdout != ""


def test_options_replace_the_overview_but_not_the_profile(run):
    options = ["-log_view", ":it's a.txt", "-o", "run.json"]
    result = flopwatch_run(
        run, *options, "--", run.program("alone"), "plain", options="-log_view :b"
    )
    assert run.files() == ["it's a.txt", "run.json"]
    assert len(result.stderr.splitlines()) == 1


def test_only_an_earlier_runs_profile_is_replaced(run):
    (run.folder / "old").write_text("old")
    (run.folder / "run.json").symlink_to("old")
    alone = run.program("alone")
    result = flopwatch_run(run, "-o", "run.json", "sh", "-c", f"{alone} plain; {alone} flops_first")
    assert Saved(run.folder / "run.json").sums("flops") == {"Work": 1500}
    assert Saved(run.folder / "run-2.json").events == {}
    assert NOTHING not in result.stderr


def test_runs_without_a_name_never_share_one(run):
    for _ in range(3):
        assert (
            NOTHING not in flopwatch_run(run, "sh", "-c", f"{run.program('alone')} plain; :").stderr
        )
    assert len(run.files()) == 3


def test_helpers_write_nothing(run):
    helpers = f"{run.program('alone')} plain && {run.program('perfstubs_client')} every_macro; ls"
    result = run.profiled(run.compile("unmodified/helpers.c"), helpers, options="-log_view :text")
    assert run.files() == ["helpers", "run.json", "text"]
    assert Saved(run.folder / "run.json").sums("count") == {"MPI_Barrier": 2}
    assert len(result.stderr.splitlines()) == 1


def test_a_helper_with_an_old_copy_of_the_environment_writes_nothing(run):
    script = f"""if True:
        import ctypes, os, subprocess
        ctypes.CDLL(None).flopwatch_event_register(b"Parent")
        subprocess.run(["{run.program("alone")}", "plain"], env=dict(os.environ))"""
    flopwatch_run(run, "-o", "run.json", "python3", "-c", script)
    assert run.files() == ["run.json"]
    assert Saved(run.folder / "run.json").whole["event_names"] == [{"name": "Parent", "class": ""}]


def test_an_installation_can_be_moved(run):
    run("cmake", "--install", run.build, "--prefix", "first")
    moved = (run.folder / "first").rename(run.folder / "has a space")
    program = run.compile("unmodified/traffic.c")
    run(run.mpiexec, "-n", 2, moved / "bin/flopwatch", "run", "-o", "run.json", program)
    assert Saved(run.folder / "run.json").sums("count")["MPI_Barrier"] == 10


@pytest.fixture(scope="module")
def kernels(run_once):
    if not os.path.exists("/usr/include/trilinos/Kokkos_Core.hpp"):
        pytest.skip("needs Debian's Kokkos")
    flags = "-I/usr/include/trilinos", "-ltrilinos_kokkoscore"
    return run_once.compile("unmodified/kernels.cpp", *flags, compiler="/usr/bin/c++")


def test_kokkos_reports_its_kernels_regions_and_memory(run, kernels):
    assert flopwatch_run(run, "-o", "run.json", kernels).stdout == "1000\n"
    profile = Saved(run.folder / "run.json")
    copy = "Kokkos::deep_copy Host to Host"
    once = ["Section", "Step", "f", "scan", "physics::Unlabelled", "Done"]
    once += [f"Kokkos::View::initialization [{view}]" for view in "xy"]
    assert profile.sums("count") == dict.fromkeys(once, 1) | {"fill": 3, copy: 3}
    assert "Main Stage > Step > fill" in profile.paths()
    assert profile[copy]["counters"]["Deep copied"]["sum"] == 3 * 8000
    assert profile["Section"]["counters"]["Host allocated"]["sum"] == 2 * 8000
    total = profile.whole["total"]["counters"]
    assert total["Host freed"]["sum"] == total["Host allocated"]["sum"]
    assert profile.whole["misuses"] == []


@pytest.mark.parametrize("options", [[], ["-log_kokkos_fences"]])
def test_kokkos_on_a_gpu(run, options):
    program = run.compile("unmodified/kokkos_on_a_gpu.c", compiler="cc")
    flopwatch_run(run, "-o", "run.json", *options, "--", program)
    profile = Saved(run.folder / "run.json")
    assert profile["app::Force<double>/app::Compute"]["time"]["sum"] > 0
    assert (profile["launched"]["time"]["sum"] is None) == (options == [])
    assert profile["Kokkos::deep_copy of a value to Cuda"]["count"]["sum"] == 2
    total = profile.whole["total"]
    assert (total["copies_to_gpu"]["sum"], total["bytes_to_gpu"]["sum"]) == (3, 7)
    assert total["counters"]["Deep copied"]["sum"] == 7


@pytest.mark.parametrize(("options", "fences"), [([], "False"), (["-log_kokkos_fences"], "True")])
def test_kokkos_is_asked_for_fences_only_on_request(run, options, fences):
    script = """if True:
        import ctypes, os
        settings = (ctypes.c_bool * 256)(True)
        ctypes.CDLL(os.environ["KOKKOS_TOOLS_LIBS"]).kokkosp_request_tool_settings(1, settings)
        print(settings[0])"""
    assert flopwatch_run(run, *options, "--", "python3", "-c", script).stdout == fences + "\n"


def test_a_kokkos_tool_that_a_script_names_does_not_clash_with_ours(run):
    script = "KOKKOS_PROFILE_LIBRARY=theirs env | grep -E '^KOKKOS_(TOOLS_LIBS|PROFILE_LIBRARY)='"
    assert flopwatch_run(run, "sh", "-c", script).stdout == "KOKKOS_PROFILE_LIBRARY=theirs\n"
