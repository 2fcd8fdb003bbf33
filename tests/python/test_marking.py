import asyncio
import inspect
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import flopwatch
from flopwatch import Event, Stage, add_flops


def tree():
    profile = flopwatch.snapshot()
    assert profile.data["misuses"] == profile.data["open_events"] == []
    return {
        " > ".join(node["path"][1:]): (node["count"]["sum"], node["flops"]["sum"])
        for node in profile.tree[1:]
    }


def test_exceptions_and_recursion():
    @Event("Down")
    def down(levels):
        """Its own words."""
        add_flops(1)
        return down(levels - 1) if levels else 1 / 0

    with pytest.raises(ZeroDivisionError), Stage("Solve"):
        down(1)
    assert tree() == {"Solve": (1, 2), "Solve > Down": (1, 2), "Solve > Down > Down": (1, 1)}
    assert (Event("Down").figures().count, down.__doc__) == (1, "Its own words.")
    assert Stage.current().name == "Main Stage"


def test_threads():
    work = Event("Work")(lambda _: add_flops(2))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1000)))
    assert (Event("Work").figures().count, Event("Work").figures().flops) == (1000, 2000)


def test_a_generator_counts_only_while_it_runs():
    @Event("Make")
    def make():
        add_flops(1)
        try:
            yield (yield 1)
        except KeyError:
            add_flops(1)
        return "done"

    made = make()
    assert inspect.isgeneratorfunction(make)
    assert (next(made), made.send(2)) == (1, 2)
    add_flops(100)
    with pytest.raises(StopIteration, match="done"):
        made.throw(KeyError)
    abandoned = make()
    next(abandoned)
    abandoned.close()
    assert tree() == {"Make": (5, 3)}


def test_blocks_in_generators_may_end_in_any_order():
    def inside(name):
        with Stage(name), Event(name):
            yield

    first, second = inside("First"), inside("Second")
    next(first), next(second), next(first, None)
    assert Stage.current() is Stage("Second")
    second.close()
    assert Stage.current().name == "Main Stage"
    assert tree()["First"] == (1, 0)


def test_coroutines_do_not_count_each_other():
    @Event("Produce")
    async def produce():
        await asyncio.sleep(0)
        add_flops(1)
        yield 5

    @Event("Consume")
    async def consume():
        return [number async for number in produce()]

    async def both():
        return await asyncio.gather(consume(), consume())

    assert asyncio.run(both()) == [[5], [5]]
    assert tree() == {"Consume": (4, 2), "Consume > Produce": (6, 2)}


def test_methods_and_what_cannot_be_decorated():
    class Mesh:
        @Event("Make")
        @classmethod
        def make(cls):
            return cls()

    assert isinstance(Mesh().make(), Mesh)
    with pytest.raises(TypeError, match="only a function"):
        Event("Mesh")(Mesh)
    with pytest.raises(TypeError, match="must be a string"):
        Event(Mesh.make)


@pytest.mark.parametrize("name", ["", "Größe", "bad \udcff"])
def test_names(name):
    assert pickle.loads(pickle.dumps(Event(name))).name == name


def test_counters_and_traffic():
    cells = flopwatch.Counter("Cells", "cells")
    with Stage("Solve") as solve, Event("Work") as work:
        cells.add(7)
        flopwatch.add_send(8)
        flopwatch.add_receive(16)
        flopwatch.add_reduction(24)
        flopwatch.add_gpu_flops(5)
    figures = work.figures(solve)
    assert (figures.sent_bytes, figures.received_bytes, figures.reduction_bytes) == (8, 16, 24)
    assert (work.amount(cells), solve.amount(cells), solve.figures().gpu_flops) == (7, 7, 5)


def test_switches():
    group = flopwatch.Class("Group")
    grouped, solve = Event("Grouped", group), Stage("Solve")
    group.set_active(False)
    grouped.set_active(True, solve)
    assert (grouped.is_active(), grouped.is_active(solve)) == (False, True)
    with solve:
        with grouped.muted(), grouped:
            pass
        with flopwatch.paused(), Event("Paused"):
            pass
    assert (grouped.figures().count, Event("Paused").figures(Stage("Main Stage")).count) == (0, 1)
    solve.set_active(False)
    solve.set_visible(False)
    assert (solve.is_active(), solve.is_visible()) == (False, False)


def test_misuse_is_no_exception(capfd):
    add_flops(-1)
    Event("Work").end()
    assert capfd.readouterr().err.count("flopwatch") >= 2
    assert len(flopwatch.snapshot().data["misuses"]) == 2


def test_views(capsys, tmp_path):
    flopwatch.set_metadata("size", 3)
    flopwatch.view()
    assert "Performance Summary" in capsys.readouterr().out
    flopwatch.view(f":{tmp_path}/now.json")
    assert flopwatch.load(tmp_path / "now.json").metadata == {"size": "3"}
    with pytest.raises(ValueError, match="'pdf'"):
        flopwatch.report("pdf")
    flopwatch.finish()
    with pytest.raises(RuntimeError, match="tree_start"):
        flopwatch.snapshot()


class Notes(flopwatch.Handler):
    def __init__(self):
        self.heard = []

    def push(self, moment):
        self.heard.append(moment.stage.name)

    def end(self, moment):
        with Event("Unheard"):
            self.heard.append((moment.event.name, moment.flops))


def test_a_handler():
    notes = Notes()
    for _ in range(2):
        with notes, Stage("Solve"), Event("Work"):
            add_flops(3)
        with Event("Afterwards"):
            flopwatch.finish()
        flopwatch.init([])
    assert notes.heard == 2 * ["Main Stage", "Solve", ("Work", 3)]


def test_a_handlers_exception_goes_no_further(monkeypatch):
    class Faulty(flopwatch.Handler):
        def begin(self, moment):
            raise KeyError("oops")

    shown = []
    monkeypatch.setattr(sys, "unraisablehook", shown.append)
    with Faulty(), Event("Work"), Event("Inner"):
        pass
    assert [each.exc_type for each in shown] == [KeyError]
    assert flopwatch.snapshot().data["misuses"][0]["times"] == 2


def test_an_exit_from_inside_a_handler_reaches_the_program():
    class Signalled(flopwatch.Handler):
        def begin(self, moment):
            sys.exit(3)

    def work():
        with Signalled(), Event("Work"):
            for _ in range(1000):
                pass

    with pytest.raises(SystemExit, match="3"):
        work()


def test_marks_are_known_by_their_names():
    marks = [Event("Grouped", flopwatch.Class("Group")), Stage("A"), flopwatch.Counter("Cells")]
    assert Event(name="Grouped") == marks[0]
    assert pickle.loads(pickle.dumps(marks)) == marks
    assert all(name in pickle.dumps(marks) for name in (b"Group", b"Cells"))
    with pytest.raises(TypeError, match=r"flopwatch\.Stage is needed"):
        marks[0].figures("Main Stage")


def test_a_view_takes_a_format_or_a_file(capsys, tmp_path):
    flopwatch.view("json")
    flopwatch.view(tmp_path / "run.json")
    assert capsys.readouterr().out[:40] == (tmp_path / "run.json").read_text()[:40]
    flopwatch.finish()
    with pytest.warns(UserWarning, match="nothing is being recorded"):
        flopwatch.view()
