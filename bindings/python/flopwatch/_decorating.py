"""Makes a context manager cover a function only while that runs."""

import functools
import inspect
import types
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

Block: TypeAlias = AbstractContextManager[object]


def _steps(block: Block, inner: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """As `yield from inner`, with each step inside the block."""
    resume: Callable[[Any], Any] = inner.send
    given = None
    while True:
        try:
            with block:
                produced = resume(given)
        except StopIteration as stop:
            return stop.value
        try:
            resume, given = inner.send, (yield produced)
        except BaseException as error:  # closing too
            resume, given = inner.throw, error


@types.coroutine
def _awaited(block: Block, inner: Awaitable[Any]) -> Generator[Any, Any, Any]:
    return (yield from _steps(block, inner.__await__()))


def decorated(block: Block, function: Callable[..., Any]) -> Any:
    """A function of the same kind. Each resumption of a generator or a coroutine is a call."""

    def plain(*arguments: Any, **keywords: Any) -> Any:
        with block:
            return function(*arguments, **keywords)

    def generator(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        return (yield from _steps(block, function(*arguments, **keywords)))

    async def coroutine(*arguments: Any, **keywords: Any) -> Any:
        return await _awaited(block, function(*arguments, **keywords))

    async def asynchronous_generator(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        inner = function(*arguments, **keywords)
        step = inner.asend(None)
        while True:
            try:
                produced = await _awaited(block, step)
            except StopAsyncIteration:
                return
            try:
                step = inner.asend((yield produced))
            except BaseException as error:
                step = inner.athrow(error)

    if isinstance(function, staticmethod | classmethod):
        return type(function)(decorated(block, function.__func__))
    if not callable(function) or inspect.isclass(function):
        raise TypeError(f"only a function can be decorated, not {function!r}")
    wrapper: Callable[..., Any] = plain
    if inspect.isgeneratorfunction(function):
        wrapper = generator
    elif inspect.iscoroutinefunction(function):
        wrapper = coroutine
    elif inspect.isasyncgenfunction(function):
        wrapper = asynchronous_generator
    return functools.wraps(function)(wrapper)
