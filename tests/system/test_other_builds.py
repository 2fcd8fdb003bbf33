"""Ways to build flopwatch other than the one under test."""

from consuming import APP, build_with_cmake, check_alone, check_job, committed_copy, pkg_config


def test_fetch_content(run):
    repository = f"REPOSITORY=file://{committed_copy(run)}"
    out = build_with_cmake(run, "LANGUAGE=C", repository, "CMAKE_BUILD_TYPE=Unoptimised")
    check_alone(run, out / "app")
    check_job(run, out / "mpi_app")


def test_static_and_without_mpi(run):
    prefix, source = run.folder / "prefix", committed_copy(run)
    settings = ["FLOPWATCH_MPI=OFF", "BUILD_SHARED_LIBS=OFF", "BUILD_TESTING=OFF"]
    settings += ["FLOPWATCH_COMMAND=OFF", "FLOPWATCH_WERROR=ON", f"CMAKE_INSTALL_PREFIX={prefix}"]
    build = source / "build/static"  # as deep as the others, for the compiler's cache
    run("cmake", "-S", source, "-B", build, "-GNinja", *(f"-D{each}" for each in settings))
    cache = {"CCACHE_BASEDIR": str(source)}
    run("cmake", "--build", build, "--target", "install", env=cache, timeout=800)

    run("cc", APP, "-o", "app", *pkg_config(run, prefix, "flopwatch"))
    check_alone(run, "./app")
    out = build_with_cmake(run, "LANGUAGE=C", f"CMAKE_PREFIX_PATH={prefix}")
    check_alone(run, out / "app")
    check_alone(run, out / "petsc_app")
    refused = run("cmake", out, "-DCOMPONENTS=mpi", status=1)
    assert "built without MPI" in " ".join(refused.stderr.split())
