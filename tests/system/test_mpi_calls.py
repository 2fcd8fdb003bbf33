"""Every MPI call that waits or moves data is counted, however the program reaches or ends it."""

import re

import pytest

from real_petsc import build_against_petsc, petsc_prefix
from saved import Saved

# The calls that are not in calls.def, as patterns. None of them waits for another rank or moves the
# program's data between ranks or to a file.
LEFT_OUT = {
    "handled apart": "Finalize Pcontrol",
    "questions about MPI itself": """Abi_.* Finalized Initialized Is_thread_main Query_thread Wtick
        Wtime Get_(library_)?version Get_processor_name Get_hw_resource_info T_.*""",
    "conversions": r".*_(c2f|f2c|c2f08|f082c|f2f08|f082f|toint|fromint) Aint_(add|diff)",
    "datatypes": """Type_.* (Pack|Unpack)(_external)?(_size)? Get_address Address Register_datarep
        Get_count Get_elements(_x)?""",
    "local objects": """Group_.* Info_.* Op_.* Status_.* Test_cancelled Reduce_local
        (Alloc|Free)_mem (Open|Close)_port Grequest_complete
        (Buffer_attach|(Comm|Session)_attach_buffer)""",
    "attributes and errors": """Attr_.* Keyval_.* .*_(keyval|attr|errhandler) Errhandler_.*
        Error_.* (Add|Remove)_error_.* .*_(get|set)_name""",
    "questions about an object": """Comm_(rank|size|group|compare|test_inter|remote_.*|get_.*)
        Win_(get_.*|shared_query) Session_(get_.*|set_info) Topo_test Dims_create .*dims?_get
        Cart_(coords|get|map|rank|shift) Graph_(get|map|neighbors.*) Dist_graph_neighbors.*
        File_get_(amode|atomicity|byte_offset|group|info|position|type_extent|view)""",
}


def declared_calls(run):
    (run.folder / "a.c").write_text("#include <mpi.h>")
    return set(re.findall(r"\bPMPI_(\w+)\s*\(", run(run.mpicc, "-E", "a.c").stdout))


def test_each_call_in_mpi_h_is_wrapped_or_left_out_on_purpose(run):
    declared = declared_calls(run)
    layer = run.build / f"lib/libflopwatch_mpi_{run.mpi_family()}.so"
    wrapped = set(re.findall(r"flopwatch_MPI_(\w+)_chained", run("nm", "-D", layer).stdout))
    left_out = re.compile(f"({'|'.join(' '.join(LEFT_OUT.values()).split())})(_c)?")
    assert len(declared & wrapped) > 150
    assert sorted(name for name in declared - wrapped if not left_out.fullmatch(name)) == []


@pytest.fixture(scope="module")
def awkward(run_once):
    return run_once.compile("unmodified/awkward.c")


@pytest.fixture(params=["run", "linked"])
def play(run, awkward, request):
    def profile_of(scenario, **keywords):
        if request.param == "run":
            result = run.profiled(awkward, scenario, **keywords)
        else:
            command = run.mpiexec, "-n", 2, run.program("linked_awkward"), scenario
            result = run(*command, options="-log_view :run.json -log_mpi_calls", **keywords)
        if "needs MPI 4" in result.stdout:
            pytest.skip("needs MPI 4")
        run.flopwatch("view", "run.json", "-o", "viewed.json")
        return Saved(run.folder / "viewed.json")

    return profile_of


def messages(profile):
    names = "sends", "sent_bytes", "receives", "received_bytes"
    return [profile.whole["total"][name]["sum"] for name in names]


def test_a_start_may_change_the_handle(play):
    assert messages(play("restarted")) == [10, 10**7, 10, 10**7]


@pytest.mark.parametrize("scenario", ["in_callback", "freed", "seen_twice"])
def test_a_receive_is_counted_once_however_it_ends(play, scenario):
    assert messages(play(scenario)) == [2, 10**6 + 8, 2, 10**6 + 8]


def test_a_receive_that_is_freed_while_under_way_is_said_to_be_missing(play):
    profile = play("abandoned")
    assert messages(profile) == [2, 10**6 + 8, 1, 10**6]
    assert [fact["key"] for fact in profile.whole["metadata"]] == ["uncounted:MPI_Request_free"]


def test_an_exchange_never_counts_its_buffer_as_received(play):
    assert messages(play("exchange")) in ([2, 8, 2, 8], [2, 8, 2, None])


def test_counting_goes_on_after_an_error_handler_has_jumped_out(play):
    profile = play("jump")
    assert profile.sums("count") == {"MPI_Send": 2, "MPI_Barrier": 20}
    assert profile.paths()[1:] == ["Main Stage > MPI_Send", "Main Stage > MPI_Barrier"]


def test_mpi_pcontrol_switches_the_counting(run, play):
    assert play("controlled").sums("count") == {"MPI_Barrier": 10}
    assert "MPI_Pcontrol: the program kept" in run.flopwatch("view", "run.json").stdout


def test_calls_through_pointers_from_before_mpi_init(play):
    assert play("pointers").sums("count") == {"MPI_Barrier": 4}


@pytest.mark.parametrize("library", ["^romio321,romio341", "^ompio"])
def test_file_calls_are_counted_and_what_they_call_is_not(play, library):
    calls = "open", "preallocate", "set_atomicity", "seek_shared", "close"
    profile = play("files", env={"OMPI_MCA_io": library})
    assert profile.sums("count") == {f"MPI_File_{call}": 2 for call in calls}


def test_a_session_needs_no_world(play):
    assert play("session").sums("count")["MPI_Barrier"] == 2


def test_a_session_may_come_before_mpi_init(run, play):
    assert play("session_first").ranks == 2
    assert "run.json" in run.files()


def test_a_session_may_come_before_mpi_init_in_a_later_mpich(run):
    prefix = petsc_prefix(run)
    if run.mpi_family() != "mpich":
        pytest.skip("needs the layer for MPICH")
    program = build_against_petsc(run, "unmodified/awkward.c")
    run.profiled(program, "session_first", mpiexec=prefix / "bin/mpiexec", timeout=60)
    assert Saved(run.folder / "run.json").ranks == 2


def test_the_rank_may_be_the_child_of_a_fork(play):
    assert play("forked").sums("count") == {"MPI_Barrier": 2}


def test_spawned_processes_are_recorded_or_explained(run, awkward):
    if run.mpi_family() != "openmpi":
        pytest.skip("Debian's MPICH cannot spawn")
    warnings = run.profiled(awkward, "spawn", ranks=1).stderr
    assert "put 'flopwatch run --' before mpiexec" in warnings
    run.flopwatch("run", "-o", "run.json", "--", run.mpiexec, "-n", 1, awkward, "spawn")
    assert [Saved(path).ranks for path in sorted(run.folder.glob("run.json*"))] == [1, 2]


def test_a_call_that_is_newer_than_the_layer_is_named(run):
    prefix = petsc_prefix(run)
    if run.mpi_family() != "mpich" or "Request_get_status_all" in declared_calls(run):
        pytest.skip("needs the layer for an MPICH that is older than PETSc's")
    script = "from mpi4py import MPI; MPI.Request.Get_status_all([MPI.REQUEST_NULL])"
    result = run.profiled(prefix / "bin/python", "-c", script, mpiexec=prefix / "bin/mpiexec")
    assert result.stderr.count("MPI_Request_get_status_all is not counted") == 1
    assert "older release" in Saved(run.folder / "run.json").whole["metadata"][0]["value"]
