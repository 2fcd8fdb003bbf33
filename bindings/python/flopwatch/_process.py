"""What kind of process this is: a rank of an MPI job, a pool's worker, or neither."""

import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from . import _core

_MPI = "mpi4py.MPI"
_SIGNS_OF_A_WORKER = ("--multiprocessing-fork", "forkserver import main", "popen_loky_posix")

# Such a worker starts afresh, with its parent's environment, arguments and main module.
is_worker = any(sign in word for word in sys.orig_argv for sign in _SIGNS_OF_A_WORKER)


class _JoinOnImport:
    """Finds mpi4py.MPI as usual, and joins the job once that has been loaded."""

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

            def execute_and_join(module: ModuleType) -> None:
                execute(module)
                _core.join_mpi()

            spec.loader.exec_module = execute_and_join  # type: ignore[assignment]
        return spec


def _end_log_unasked() -> None:
    options = os.environ.pop("FLOPWATCH_OPTIONS", None)
    _core.finish()
    if options is not None:
        os.environ["FLOPWATCH_OPTIONS"] = options


def settle_in() -> None:
    """Collective if mpi4py has started MPI."""
    if is_worker:
        _end_log_unasked()
    elif _MPI in sys.modules:
        _core.join_mpi()
    else:
        sys.meta_path.insert(0, _JoinOnImport())
