"""Listening to events, from whichever language they come."""

from __future__ import annotations

import atexit
import os
import warnings
from typing import NamedTuple, TypeVar

from . import _core
from ._marks import Event, Stage

Self = TypeVar("Self", bound="Handler")

_HAPPENINGS = ("begin", "end", "push", "pop")

# The library's handles, by the identity of the handler, which the library keeps alive.
_handles: dict[int, int] = {}


class Moment(NamedTuple):
    event: Event | None
    stage: Stage  # the one that the event began in, or the one pushed or popped
    thread: int  # 0 is the main thread
    seconds: float  # since flopwatch was loaded
    flops: float  # this thread's total so far


class Handler:
    """Override what is of interest. Then start it, or use it in a `with` block.

    The methods run on the event's thread or, if Python does not know that thread, later on one that
    it knows. Inside them nothing is recorded, and an Exception is reported and goes no further.
    """

    def begin(self, moment: Moment) -> None: ...
    def end(self, moment: Moment) -> None: ...
    def push(self, moment: Moment) -> None: ...
    def pop(self, moment: Moment) -> None: ...

    def start(self) -> None:
        """Replays the stages that are open as pushes."""
        if id(self) not in _handles:
            handle = _core.handler_create(self)
            if handle < 0:
                return
            _handles[id(self)] = handle
        _core.handler_start(_handles[id(self)])

    def stop(self) -> None:
        """Unwinds them as pops. Events that are open still end."""
        if id(self) in _handles:
            _core.handler_stop(_handles[id(self)])

    def __enter__(self: Self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    # The library calls these two.

    def _hear(
        self, what: int, event: int, stage: int, thread: int, seconds: float, flops: float
    ) -> None:
        named = Event(_core.event_name(event)) if event >= 0 else None
        moment = Moment(named, Stage(_core.stage_name(stage)), thread, seconds, flops)
        getattr(self, _HAPPENINGS[what])(moment)

    def _forget(self, missed: int) -> None:
        _handles.pop(id(self), None)
        if missed:
            warnings.warn(f"{self!r} missed {missed} moments of native threads", stacklevel=1)


@atexit.register
def _destroy_all() -> None:
    for handle in list(_handles.values()):
        _core.handler_destroy(handle)
    _core.handlers_close()


os.register_at_fork(after_in_child=_handles.clear)
