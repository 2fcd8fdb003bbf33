import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]

# Open MPI's consent to run as root and with more ranks than processors.
CONSENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
# Open MPI 5 complains of a machine's other interfaces if it cannot pair them.
LOOPBACK = {"OMPI_MCA_btl_tcp_if_include": "lo"}


# A shell's background job and nohup ignore these, and the tests' programs would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_addoption(parser):
    for name in ("--build", "--mpiexec", "--mpicc", "--sanitize", "--command"):
        parser.addoption(name, default="")


def pytest_configure(config):
    config.addinivalue_line("markers", "without_mpi: it need not run again for another MPI")


class Runner:
    """Runs commands in a folder. A hang or an unexpected exit status fails the test."""

    def __init__(self, config, folder):
        self.build = Path(config.getoption("--build"))
        self.mpiexec = config.getoption("--mpiexec")
        self.mpicc = config.getoption("--mpicc")
        self.mpifort = self.mpicc.replace("mpicc", "mpifort")
        self.sanitize = config.getoption("--sanitize")
        self.command = config.getoption("--command")
        self.source = SOURCE
        self.folder = folder

    def program(self, name):
        return (
            Path(self.command)
            if name == "flopwatch" and self.command
            else self.build / "bin" / name
        )

    @contextmanager
    def start(self, *command, options=None, env=None, stdout=None):
        """Whatever still runs at the end of the block is ended."""
        environment = {
            k: v for k, v in os.environ.items() if not k.startswith(("FLOPWATCH_", "GTEST_"))
        }
        environment |= CONSENT | LOOPBACK | {"TSAN_OPTIONS": "atexit_sleep_ms=0"} | (env or {})
        if options is not None:
            environment["FLOPWATCH_OPTIONS"] = options
        with subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if stdout is None else stdout,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)

    def __call__(self, *command, status=0, timeout=120, **keywords):
        with self.start(*command, **keywords) as process:
            output, errors = process.communicate(timeout=timeout)
        assert status is None or process.returncode == status, f"{output}\n{errors}"
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def job(self, *ranks, env=None, **keywords):
        """Each argument is one rank's command line."""
        command = [word for rank in ranks for word in (":", "-n", "1", *rank)][1:]
        return self(self.mpiexec, *command, env=self.without_leak_check | (env or {}), **keywords)

    @property
    def without_leak_check(self):
        """MPI libraries leak, as does the child of a fork, which has lost its parent's threads."""
        return {"ASAN_OPTIONS": "detect_leaks=0"}

    @property
    def without_fault_handlers(self):
        return {"ASAN_OPTIONS": "handle_segv=0", "TSAN_OPTIONS": "handle_segv=0"}

    def preloading(self, library):
        path = self.build / "lib" / f"lib{library}.so"
        return {"LD_PRELOAD": str(path), "ASAN_OPTIONS": "verify_asan_link_order=0"}

    def flopwatch(self, *arguments, **keywords):
        return self(self.program("flopwatch"), *arguments, **keywords)

    def profiled(self, *command, ranks=2, before=(), **keywords):
        """Runs a job with `flopwatch run` around each rank, and saves the profile as run.json."""
        run = [self.program("flopwatch"), "run", "-o", "run.json", *before, "--", *command]
        return self(keywords.pop("mpiexec", self.mpiexec), "-n", ranks, *run, **keywords)

    def compile(self, source, *flags, compiler=None):
        program = self.folder / Path(source).stem
        self(compiler or self.mpicc, SOURCE / "tests/programs" / source, "-o", program, *flags)
        return program

    def mpi_family(self):
        return next(self.build.glob("lib/libflopwatch_mpi_*.so")).stem.rsplit("_", 1)[1]

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def read(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def run(request, tmp_path):
    return Runner(request.config, tmp_path)


@pytest.fixture(scope="module")
def run_once(request, tmp_path_factory):
    return Runner(request.config, tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="module")
def prefix(run_once):
    """Installed in one place, then moved to another."""
    run_once("cmake", "--install", run_once.build, "--prefix", "first")
    return (run_once.folder / "first").rename(run_once.folder / "moved")
