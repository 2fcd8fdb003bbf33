"""The installation, as other projects use it."""

import re
import shutil
from pathlib import Path

import pytest

from consuming import APP, STRICT, build_with_cmake, check_alone, check_job, pkg_config
from report import Report

LISTS_OF_EXPORTS = Path(__file__).parent / "exports"


def exports(run, library):
    return {
        line.split()[-1] for line in run("nm", "-D", "--defined-only", library).stdout.splitlines()
    }


@pytest.mark.parametrize("language", ["C", "CXX"])
def test_find_package(run, prefix, language):
    compiler = run.mpicc if language == "C" else run.mpicc.replace("mpicc", "mpicxx")
    out = build_with_cmake(
        run,
        f"LANGUAGE={language}",
        f"CMAKE_PREFIX_PATH={prefix}",
        f"MPI_{language}_COMPILER={compiler}",
        "COMPONENTS=mpi",
    )
    check_alone(run, out / "app")
    check_job(run, out / "mpi_app")
    check_job(run, out / "petsc_app")
    run(out / "perfstubs_app")


def test_the_command(run, prefix):
    if not run.program("flopwatch").exists():
        pytest.skip("this build has no command")
    overview = run(prefix / "bin/flopwatch", "view", run.source / "tests/samples/uneven.json")
    assert overview.stdout.startswith("poisson on 2 ranks")


def test_pkg_config(run, prefix):
    run("cc", "-std=c99", *STRICT, APP, "-o", "app", *pkg_config(run, prefix, "flopwatch"))
    check_alone(run, "./app")


@pytest.mark.parametrize("mpi_first", [False, True])
def test_either_order_on_the_link_line(run, prefix, mpi_first):
    mpi = run(run.mpicc, "-show").stdout.split()[1:]
    ours = pkg_config(run, prefix, "flopwatch-mpi")
    libraries = mpi + ours if mpi_first else ours + mpi
    run("cc", "-DWITH_MPI", APP, "-o", "app", "-Wl,--as-needed", *libraries)
    check_job(run, "./app")


@pytest.mark.parametrize(
    "header", ["petscsys.h", "petsclog.h", "petscoptions.h", "petscviewer.h", "petsctime.h"]
)
def test_each_petsc_header_stands_alone(run, prefix, header):
    (run.folder / "app.c").write_text(f"#include <{header}>\nint main(void) {{ return 0; }}\n")
    flags = pkg_config(run, prefix, "flopwatch-petsclog")
    run("cc", "-std=c99", *STRICT, "app.c", "-o", "app", *flags)


def test_petsc_names_give_one_report_for_the_job_and_export_none(run, prefix):
    source = run.source / "tests/programs/random_calls.c"
    run("cc", source, "-o", "app", *pkg_config(run, prefix, "flopwatch-petsclog"))
    assert "with 2 processes" in run.job(*2 * [["./app", 1, "-log_view"]]).stdout
    library = next(prefix.glob("**/libflopwatch_petsclog.so"))
    assert all(name.startswith("flopwatch_petsc") for name in exports(run, library))


def test_several_libraries_embed_the_perfstubs_client(run, prefix):
    flags = [*STRICT, APP.parent / "library.c", *pkg_config(run, prefix, "flopwatch-perfstubs")]
    for name in ("first", "second"):
        run("cc", "-std=c99", "-shared", "-fPIC", f"-DWORK={name}", *flags, "-o", f"lib{name}.so")
        assert exports(run, f"lib{name}.so") == {name}
    (run.folder / "app.c").write_text(
        "void first(), second(); int main() { first(); second(); first(); }"
    )
    run("cc", "app.c", "./libfirst.so", "./libsecond.so", "-o", "app")

    tool = next(prefix.glob("**/libflopwatch_perfstubs.so"))
    report = Report(run("./app", env={"LD_PRELOAD": str(tool)}).stdout)
    assert (report["first"].count, report["second"].count) == (2, 1)
    assert [name.startswith("ps_tool_") for name in exports(run, tool)] == 24 * [True]


def test_the_perfstubs_client_in_a_static_program_and_compiled_away(run, prefix):
    flags = ["-DWITH_MAIN", "-DWORK=work", *STRICT, APP.parent / "library.c", "-o", "app"]
    flags += pkg_config(run, prefix, "flopwatch-perfstubs")
    run("cc", "-static", run.source / "tests/programs/printing_tool.c", *flags)
    assert "start work\nstop work\n" in run("./app").stdout
    run("cc", "-DPERFSTUBS_OFF", *flags)
    assert "ps_" not in run("nm", "app").stdout


def test_the_layer_for_another_mpi_says_so(run, prefix):
    if not (list(prefix.glob("**/*openmpi.so")) and shutil.which("mpicc.mpich")):
        pytest.skip("needs the layer for Open MPI, and MPICH")
    run("mpicc.mpich", "-DWITH_MPI", APP, "-o", "app", *pkg_config(run, prefix, "flopwatch-mpi"))
    assert "uses another MPI" in run("./app").stderr


def test_the_libraries_export_only_their_interface(run, prefix):
    header = (prefix / "include/flopwatch/flopwatch.h").read_text()
    declared = set(re.findall(r"FLOPWATCH_API [^(]*?(flopwatch_\w+)\(", header))
    core = next(prefix.glob("**/libflopwatch.so"))
    internal = {
        f"flopwatch_internal_{name}" for name in ("adapter_host", "gate", "list_options", "paths")
    }
    assert exports(run, core) == declared | internal
    assert "libflopwatch.so.0" in run("readelf", "-d", core).stdout

    layer = exports(run, next(prefix.glob("**/libflopwatch_mpi_*.so")))
    assert "flopwatch_MPI_Allreduce" in layer
    assert all(name.startswith("flopwatch_MPI_") for name in layer)


@pytest.mark.parametrize("listed", sorted(LISTS_OF_EXPORTS.iterdir()), ids=lambda path: path.stem)
def test_the_exports_are_those_listed(run, prefix, listed):
    """A released name may never leave its list."""
    (library,) = prefix.glob(f"**/{listed.stem}.so")
    assert exports(run, library) == set(listed.read_text().split())


def test_no_library_chooses_the_programs_cxx_runtime(run, prefix):
    libraries = list(prefix.glob("**/*.so"))
    assert len(libraries) >= 4
    assert "libstdc++" not in run("readelf", "-d", *libraries).stdout


def test_disabling_compiles_every_call_away(run, prefix):
    header = (prefix / "include/flopwatch/flopwatch.h").read_text()
    calls = re.findall(r"FLOPWATCH_API [^(]*?(flopwatch_\w+)\(", header)
    uses = "".join(f"(void){call};" for call in calls)
    (run.folder / "app.cpp").write_text(
        f'#include <flopwatch/flopwatch.hpp>\nint main() {{ FLOPWATCH_SCOPE("Work"); {uses} }}'
    )
    flags = ["-DFLOPWATCH_DISABLE", f"-I{prefix}/include", "-O1", *STRICT, "-o", "app"]
    for command in (["c++", "-std=c++17", "app.cpp"], ["cc", "-std=c99", APP]):
        run(*command, *flags)
        assert "flopwatch" not in run("nm", "app").stdout
        assert run("./app", "-log_view").stdout == ""
