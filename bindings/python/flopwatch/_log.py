"""Starting, viewing and finishing the process's one log."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from . import _core, _process
from ._profile import Profile, parse

_BAD_ARGUMENT = 2
_NOT_RECORDING = 5
_EMPTY_RUN = "Main Stage 0\n"  # as a flame graph, for FLOPWATCH_OFF
_NOTHING_RECORDED = "nothing is being recorded; give -log_view, or call flopwatch.tree_start()"


def _flush() -> None:
    """The library writes to the descriptors, past Python's buffers."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def init(argv: Iterable[str] | None = None) -> None:
    """Takes the -log_* options from a command line, by default sys.argv. Optional.

    The first word is the program's name. After `finish` it starts a fresh log. If MPI was running
    before flopwatch was imported, this takes rank 0's options, if all ranks call it.
    """
    if isinstance(argv, str):
        raise TypeError("init takes a list of words; for a string, use set_options")
    if not _process.is_worker:
        _core.init(list(sys.argv if argv is None else argv))
        _process.join_job()


def set_options(options: str) -> None:
    """Takes options written as in FLOPWATCH_OPTIONS."""
    _core.set_options(options)


def summary_start() -> None:
    """Gathers the summary, for views and figures, without asking for a final report."""
    _core.summary_start()


def tree_start() -> None:
    """The same for the summary and the call tree."""
    _core.tree_start()


def is_recording() -> bool:
    return bool(_core.is_recording())


def set_metadata(key: str, value: object) -> None:
    """Attaches a fact about the run to its reports."""
    _core.set_metadata(key, str(value))


def set_timeline_active(active: bool) -> None:
    """Under -log_timeline, whether the calls that begin from now on go into the timeline."""
    _core.timeline_set_active(bool(active))


@contextmanager
def paused() -> Iterator[None]:
    """In the summary, open events and stages but Main Stage stand still."""
    _core.pause()
    try:
        yield
    finally:
        _core.resume()


def report(format: str = "text", *, whole_job: bool = True) -> str:
    """The report so far. Of the whole job it is collective, and empty on all ranks but 0."""
    status, text = _core.view_to(format, whole_job)
    if status == _BAD_ARGUMENT:
        raise ValueError(f"there is no format {format!r}; to name a file, write ':{format}'")
    if status == _NOT_RECORDING:
        warnings.warn(_NOTHING_RECORDED, stacklevel=2)
    return text


def view(what: str | os.PathLike[str] = "text", *, whole_job: bool = True) -> None:
    """Prints that report in a format, or writes it to a file or as a value of -log_view says."""
    if isinstance(what, str) and what.isidentifier():
        print(report(what, whole_job=whole_job), end="")
        return
    _flush()
    if (_core.view if whole_job else _core.view_rank)(os.fspath(what)) == _NOT_RECORDING:
        warnings.warn(_NOTHING_RECORDED, stacklevel=2)


def snapshot() -> Profile:
    """This rank's profile so far."""
    status, text = _core.view_to("json", False)
    if status == _NOT_RECORDING:
        raise RuntimeError(_NOTHING_RECORDED)
    return parse(text or _EMPTY_RUN)


def finish() -> None:
    """Writes the reports now instead of at exit. Collective while MPI runs."""
    _flush()
    _core.finish()
