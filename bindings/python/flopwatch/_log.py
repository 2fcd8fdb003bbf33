"""Starting, viewing and finishing the process's one log."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from . import _core, _process
from ._profile import Profile, parse

_BAD_ARGUMENT = 2
_NOT_RECORDING = 5


def _flush() -> None:
    """The library writes to the descriptors, past Python's buffers."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def init(argv: Iterable[str] | None = None) -> None:
    """Takes the -log_* options from a command line, by default sys.argv. Optional.

    The first word is the program's name. After `finish` it starts a fresh log.
    """
    if isinstance(argv, str):
        raise TypeError("init takes a list of words; for a string, use set_options")
    if not _process.is_worker:
        _core.init(list(sys.argv if argv is None else argv))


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
    """The report so far. Of the whole job it is collective, and empty on all ranks but 0.

    It is empty too unless the summary is being gathered.
    """
    status, text = _core.view_to(format, whole_job)
    if status == _BAD_ARGUMENT:
        raise ValueError(f"there is no format {format!r}")
    return text


def view(spec: str | None = None, *, whole_job: bool = True) -> None:
    """Prints that report to sys.stdout, or writes it as `spec`, a value of -log_view, says."""
    if spec is None:
        print(report(whole_job=whole_job), end="")
    else:
        _flush()
        (_core.view if whole_job else _core.view_rank)(spec)


def snapshot() -> Profile:
    """This rank's profile so far."""
    status, text = _core.view_to("json", False)
    if status == _NOT_RECORDING:
        raise RuntimeError("nothing is being recorded; call flopwatch.tree_start() first")
    return parse(text)


def finish() -> None:
    """Writes the reports now instead of at exit. Collective while MPI runs."""
    _flush()
    _core.finish()
