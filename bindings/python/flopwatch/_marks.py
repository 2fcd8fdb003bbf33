"""Events, stages, classes and counters. Only an argument of the wrong type raises."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from . import _core
from ._decorating import decorated

Function = TypeVar("Function", bound=Callable[..., Any])

_CURRENT_STAGE = -2
_ALL_STAGES = -3


class Figures(NamedTuple):
    """What this rank has done so far in an event or a stage. Times are in seconds."""

    count: int  # type: ignore[assignment]
    open: int
    time: float
    thread_time: float
    mpi_time: float
    flops: float
    sends: float
    sent_bytes: float
    receives: float
    received_bytes: float
    reductions: float
    reduction_bytes: float
    gpu_flops: float
    gpu_time: float


def _checked(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a string, not {name!r}")
    return name.replace("\0", r"\x00")


def _id_of(mark: object, kind: type[_Named], otherwise: int = -1) -> int:
    if mark is None:
        return otherwise
    if not isinstance(mark, kind):
        raise TypeError(f"a flopwatch.{kind.__name__} is needed, not {mark!r}")
    return mark.id


class _Named:
    """Known by its name: the handle differs between processes."""

    id: int

    def __init__(self, *arguments: object) -> None:
        self._arguments = arguments

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), self._arguments

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._arguments[0]!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other.id == self.id

    def __hash__(self) -> int:
        return self.id


class _Remembered(type):
    """Gives the same object for the same arguments, so naming a mark in a loop costs little."""

    if not TYPE_CHECKING:
        __call__ = functools.cache(type.__call__)


class Class(_Named):
    """A group of events that are switched together."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name
        self.id = _core.class_register(_checked(name))

    def set_active(self, active: bool, stage: Stage | None = None) -> None:
        """In one stage, or in all. It also covers the events that join later."""
        _core.class_set_active(self.id, _id_of(stage, Stage, _ALL_STAGES), bool(active))


class Counter(_Named):
    """A kind of work besides flops, such as cells or bytes read."""

    def __init__(self, name: str, unit: str = "") -> None:
        super().__init__(name, unit)
        self.name = name
        self.id = _core.counter_register(_checked(name), _checked(unit))

    def add(self, amount: float) -> None:
        """Credits it to the open events and the current stage."""
        _core.counter_add(self.id, amount)


class Event(_Named, _core.EventBlock, metaclass=_Remembered):
    """Something timed: a context manager, and a decorator. Any thread may use it, at any depth."""

    def __init__(self, name: str, group: Class | None = None) -> None:
        super().__init__(name, group)
        handle = (
            _core.event_register(_checked(name))
            if group is None
            else _core.event_register_in(_checked(name), _id_of(group, Class))
        )
        _core.EventBlock.__init__(self, handle)

    def __call__(self, function: Function) -> Function:
        return cast(Function, decorated(self, function))

    @property
    def name(self) -> str:
        return _core.event_name(self.id)

    def begin(self) -> None:
        self.__enter__()

    def end(self) -> None:
        """On the thread that began it."""
        self.__exit__(None, None, None)

    def set_active(self, active: bool, stage: Stage | None = None) -> None:
        """In one stage, or in all."""
        _core.event_set_active(self.id, _id_of(stage, Stage, _ALL_STAGES), bool(active))

    def is_active(self, stage: Stage | None = None) -> bool:
        """In one stage, or in the current one."""
        return bool(_core.event_is_active(self.id, _id_of(stage, Stage, _CURRENT_STAGE)))

    @contextmanager
    def muted(self, stage: Stage | None = None) -> Iterator[None]:
        """Leaves its calls in one stage, or in the current one, out of the summary."""
        where = (stage or Stage.current()).id
        _core.event_mute(self.id, where)
        try:
            yield
        finally:
            _core.event_unmute(self.id, where)

    def figures(self, stage: Stage | None = None) -> Figures:
        """In one stage, or in all. They are zero unless the summary is being gathered."""
        return Figures(*_core.event_figures(self.id, _id_of(stage, Stage, _ALL_STAGES)))

    def amount(self, counter: Counter, stage: Stage | None = None) -> float:
        """The same for a counter."""
        return _core.event_counter(
            self.id, _id_of(stage, Stage, _ALL_STAGES), _id_of(counter, Counter)
        )


class Stage(_Named, _core.StageBlock, metaclass=_Remembered):
    """A phase of the run, with a table of its own: a context manager, and a decorator."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        _core.StageBlock.__init__(self, _core.stage_register(_checked(name)))

    def __call__(self, function: Function) -> Function:
        return cast(Function, decorated(self, function))

    @staticmethod
    def current() -> Stage:
        """This thread's."""
        return Stage(_core.stage_name(_core.stage_current()))

    @property
    def name(self) -> str:
        return _core.stage_name(self.id)

    def push(self) -> None:
        self.__enter__()

    def pop(self) -> None:
        """Leaves this stage, even if others have been pushed on top of it."""
        self.__exit__(None, None, None)

    def set_active(self, active: bool) -> None:
        _core.stage_set_active(self.id, bool(active))

    def is_active(self) -> bool:
        return bool(_core.stage_is_active(self.id))

    def set_visible(self, visible: bool) -> None:
        """A hidden stage records as usual, but the text report leaves it out."""
        _core.stage_set_visible(self.id, bool(visible))

    def is_visible(self) -> bool:
        return bool(_core.stage_is_visible(self.id))

    def figures(self) -> Figures:
        """They are zero unless the summary is being gathered."""
        return Figures(*_core.stage_figures(self.id))

    def amount(self, counter: Counter) -> float:
        return _core.stage_counter(self.id, _id_of(counter, Counter))
