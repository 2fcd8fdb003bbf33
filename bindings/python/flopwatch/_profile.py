"""A profile as plain Python data."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict

# What only reading needs is imported late: every rank of a job imports this module.
if TYPE_CHECKING:
    import pandas

    from . import _readers

Row = dict[str, Any]

_USUAL_METRICS = {"count", "time", "flops", "mpi_time", "sends", "receives", "reductions"}
_PARTS = ("min", "mean", "max", "sum")
_NO_RANKS = {"min_rank": None, "max_rank": None}
_TABLES = ("events", "stages", "tree", "functions", "spans")
_KINDS = ("stage", "event", "other_threads")


def _spread(brief: Any, ranks: int, first_rank: int) -> Row:
    """From an entry of "tree_columns"."""
    if brief is None or ranks == 0:
        return dict.fromkeys(_PARTS) | _NO_RANKS
    if not isinstance(brief, list):
        brief = [brief, brief, float(brief) * ranks, first_rank, first_rank]
    spread = dict(zip(("min", "max", "sum", "min_rank", "max_rank"), brief, strict=True))
    return spread | {"mean": None if spread["sum"] is None else float(spread["sum"]) / ranks}


class Finding(TypedDict):
    id: str
    what: str
    evidence: str
    advice: str
    seconds: float | None  # at stake
    stage: str | None
    event: str | None
    function: str | None
    ranks: list[int]


class Profile:
    """The lists have the rows of the saved profile, whose format is documented.

    Unlike there, every row has the usual metrics and those of any other row: zero, or None where
    the log does not tell.
    """

    def __init__(self, native: _readers.Profile) -> None:
        self._native = native

    @cached_property
    def data(self) -> dict[str, Any]:
        """The whole saved profile, as it is."""
        import json

        return dict(json.loads(self.report("json")))

    @property
    def run(self) -> dict[str, Any]:
        """The program, host, date and options."""
        return dict(self.data["run"])

    @property
    def metadata(self) -> dict[str, str]:
        return {entry["key"]: entry["value"] for entry in self.data["metadata"]}

    @cached_property
    def total(self) -> Row:
        return self._filled([self.data["total"]])[0]

    @cached_property
    def stages(self) -> list[Row]:
        return self._filled(self.data["stages"])

    @cached_property
    def events(self) -> list[Row]:
        """A row for each event in each stage."""
        return self._filled(self.data["events"])

    @cached_property
    def tree(self) -> list[Row]:
        """The nodes, parents first. `path` has the names from a root down to the node."""
        columns = self.data.get("tree_columns")
        nodes = self._filled(self._nodes_in(columns) if columns else self.data["tree"])
        for node in nodes:
            above = () if node["parent"] is None else nodes[node["parent"]]["path"]
            node["path"] = (*above, node.get("name", "Other threads"))
        return nodes

    @cached_property
    def findings(self) -> list[Finding]:
        """What to fix, the most pressing first."""
        import json

        return list(json.loads(self.report("analysis"))["findings"])

    @cached_property
    def account(self) -> dict[str, float]:
        """The seconds of each part of the run that was measured, and of the rest as "unknown"."""
        import json

        return dict(json.loads(self.report("analysis"))["account"])

    @property
    def hosts(self) -> list[Row]:
        return list(self.data.get("hosts", ()))

    @property
    def files(self) -> list[Row]:
        """The costliest first. One with no name stands for all others."""
        return list(self.data.get("files", ()))

    @property
    def parallel_regions(self) -> list[Row]:
        return list(self.data.get("parallel_regions", ()))

    @property
    def matrix(self) -> list[Row]:
        """Who sent what to whom. Ranks share rows if `data["traffic"]["bin_width"]` is above 1."""
        return list(self.data.get("traffic", {}).get("flows", ()))

    @property
    def communicators(self) -> list[Row]:
        return list(self.data.get("communicators", ()))

    @property
    def roles(self) -> list[Row]:
        return list(self.data.get("roles", ()))

    @cached_property
    def spans(self) -> list[Row]:
        """The rows of the format "steps". It is empty if the run has no figures over time."""
        import csv

        if "spans" not in self.data:
            return []
        words = ("stage", "event")
        return [
            {
                key: cell if key in words else float(cell) if cell else None
                for key, cell in row.items()
            }
            for row in csv.DictReader(self.report("steps").splitlines())
        ]

    @cached_property
    def steps(self) -> Row | None:
        """How many there were, how long they took, and the slowest. None if there are none."""
        import json

        steps: Row | None = json.loads(self.report("analysis")).get("steps")
        return steps

    @cached_property
    def functions(self) -> list[Row]:
        """The sampled functions, by falling own time. It is empty if the run was not sampled."""
        import json

        return list(json.loads(self.report("analysis")).get("functions", ()))

    @cached_property
    def stacks(self) -> dict[tuple[str, ...], float]:
        """The own seconds of each sampled stack of stages, events and functions."""
        if not self.data.get("sampled_stacks", {}).get("ranks"):
            return {}
        lines = (line.rpartition(" ") for line in self.report("stacks").splitlines())
        seconds: dict[tuple[str, ...], float] = {}
        for text, _, microseconds in lines:
            path = tuple(name.replace(r"\x3b", ";") for name in text.split(";"))
            seconds[path] = seconds.get(path, 0) + int(microseconds) / 1e6
        return seconds

    def report(self, format: str = "text") -> str:
        """In any format of `flopwatch view`. Raises ValueError if the profile lacks its data."""
        return self._native.report(format)

    def to_dataframe(self, table: str = "events", *, per_rank: bool = False) -> pandas.DataFrame:
        """The "events", "stages", "tree", "functions" or "spans", with columns such as "time.max".

        With `per_rank` there is a row for each rank, with columns such as "rank" and "time".
        """
        if table not in _TABLES:
            raise ValueError(f"the table {table!r} is not one of {', '.join(_TABLES)}")
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_dataframe needs pandas, which is not installed") from error
        rows: list[Row] = getattr(self, table)
        if per_rank:
            if table in ("functions", "spans"):
                raise ValueError(f"a profile does not have each rank's own {table}")
            if table == "tree" and self.data.get("tree_is_summed"):
                raise ValueError("the profile's tree does not have each rank's own figures")
            return pandas.json_normalize(self._by_rank(rows))
        return pandas.json_normalize(
            [{key: part for key, part in row.items() if key != "per_rank"} for row in rows]
        )

    def __reduce__(self) -> tuple[Any, tuple[str]]:
        return parse, (self.report("json"),)

    def __str__(self) -> str:
        return self.report("overview")

    def __repr__(self) -> str:
        return f"<flopwatch.Profile: {str(self).splitlines()[0]}>"

    def _repr_html_(self) -> str:
        """For Jupyter. A frame keeps the page's style and script from the notebook's."""
        import html

        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(self.report("html"))}" '
            'title="flopwatch" style="width: 100%; height: 720px; border: 0"></iframe>'
        )

    def _filled(self, rows: list[Row]) -> list[Row]:
        present = _USUAL_METRICS.union(*rows)
        counted = {name for row in rows for name in row.get("counters", ())}

        def blanks(of_counters: bool, names: set[str]) -> Row:
            return {
                each["name"]: dict.fromkeys(_PARTS, 0 if each["known"] else None) | _NO_RANKS
                for each in self.data["metrics"]
                if each["counter"] == of_counters and each["name"] in names
            }

        metrics, counters = blanks(False, present), blanks(True, counted)
        return [
            row
            | {name: dict(blank) for name, blank in metrics.items() if name not in row}
            | {"counters": counters | row.get("counters", {})}
            for row in rows
        ]

    def _nodes_in(self, columns: Row) -> list[Row]:
        """The rows that "tree_columns" stands for."""
        names = [self.data["stages"], self.data["event_names"]]
        nodes: list[Row] = []
        for place, (kind, ranks) in enumerate(zip(columns["kind"], columns["ranks"], strict=True)):
            node = {"id": place, "parent": columns["parent"][place], "kind": _KINDS[kind]}
            if kind < len(names):
                node["name"] = names[kind][columns["name"][place]]["name"]
            per_rank = {"rank": [columns["first_rank"][place]], "ranks": [ranks]}
            nodes.append(node | {"ranks": ranks, "counters": {}, "per_rank": per_rank})

        for each in self.data["metrics"]:
            column = (columns.get("counters", {}) if each["counter"] else columns).get(each["name"])
            if column is None:
                continue
            places = column.get("nodes", range(len(nodes)))
            for place, brief in zip(places, column["spreads"], strict=True):
                node = nodes[place]
                spread = _spread(brief, node["ranks"], columns["first_rank"][place])
                (node["counters"] if each["counter"] else node)[each["name"]] = spread
        return nodes

    def _by_rank(self, rows: list[Row]) -> list[Row]:
        if self.data["bin_width"] != 1:
            raise ValueError("the profile does not have each rank's own figures")

        def of_rank(whole: Row, columns: Row, place: int) -> Row:
            return {
                name: columns[name][place] if name in columns else spread["sum"]
                for name, spread in whole.items()
                if isinstance(spread, dict) and name not in ("counters", "per_rank")
            }

        return [
            {key: row[key] for key in ("stage", "name", "path") if key in row}
            | {"rank": rank}
            | of_rank(row, row["per_rank"], place)
            | {"counters": of_rank(row["counters"], row["per_rank"].get("counters", {}), place)}
            for row in rows
            for place, rank in enumerate(row.get("per_rank", {}).get("rank", ()))
        ]


def load(
    path: str | os.PathLike[str],
    *,
    log: int | None = None,
    assume_ranks: int | None = None,
    keep_going: bool = False,
) -> Profile:
    """Opens a saved profile, a PETSc log or a folder of live snapshots, as the command does.

    Raises OSError if it is not there, and ValueError if it cannot be read.
    """
    import warnings

    from . import _readers

    for name, number in (("log", log), ("assume_ranks", assume_ranks)):
        if number is not None and not 1 <= number <= 2**30:
            raise ValueError(f"{name} takes a whole number from 1 up, not {number}")
    try:
        native, problems = _readers.read(os.fsencode(path), log or 0, assume_ranks or 0, keep_going)
    except ValueError:
        if path != "-":
            os.stat(path)  # a path that is not there can still stand for its ranks' files
        raise
    for problem in problems:
        warnings.warn(problem, stacklevel=2)
    return Profile(native)


def parse(text: str) -> Profile:
    from . import _readers

    return Profile(_readers.parse(text))
