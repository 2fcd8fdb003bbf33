"""What kind of process this is: a rank of an MPI job, a pool's worker, or neither."""

import atexit
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from . import _core

_MPI = "mpi4py.MPI"
_SIGNS_OF_A_WORKER = (
    "--multiprocessing-fork",
    "forkserver import main",
    "popen_loky_posix",
    "mpi4py.futures.server",
)

# Such a worker starts afresh, with its parent's environment, arguments and main module.
is_worker = any(sign in word for word in sys.orig_argv for sign in _SIGNS_OF_A_WORKER)


class _JoinOnImport:
    """Finds mpi4py.MPI as usual, and attaches once its library is loaded, before it starts MPI."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name != _MPI:
            return None
        sys.meta_path.remove(self)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            sys.meta_path.insert(0, self)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def attach_and_execute(module: ModuleType) -> None:
                _core.await_mpi()
                execute(module)

            spec.loader.exec_module = attach_and_execute  # type: ignore[assignment]
        return spec


def _end_log_unasked() -> None:
    options = os.environ.pop("FLOPWATCH_OPTIONS", None)
    _core.finish()
    if options is not None:
        os.environ["FLOPWATCH_OPTIONS"] = options


def _finish_if_interrupted() -> None:
    """Python then ends by a signal, so exit handlers in C do not run. mpi4py's do."""
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt) and _MPI not in sys.modules:
        _core.finish()


def join_job() -> None:
    """If MPI was running before the import, waits a few seconds for all ranks to call it."""
    if "mpi4py.futures" in sys.orig_argv:  # the other ranks wait for work before they import
        _core.set_options("-log_per_rank")
    _core.join_mpi()


def settle_in() -> None:
    """It never waits for other ranks, which may not import flopwatch."""
    atexit.register(_finish_if_interrupted)
    if is_worker:
        _end_log_unasked()
    elif _MPI not in sys.modules:
        sys.meta_path.insert(0, _JoinOnImport())
    else:
        _core.await_mpi()
