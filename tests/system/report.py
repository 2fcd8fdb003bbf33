"""Reads a text report back, as a user's script would."""

import re
from typing import NamedTuple

TITLE = "flopwatch Performance Summary"


class Row(NamedTuple):
    count: float
    count_ratio: float
    flops: float
    flop_ratio: float
    messages: float
    message_length: float
    reductions: float


class Report:
    def __init__(self, text):
        assert text.count(TITLE) == 1, text
        self.text = text
        self.ranks = int(re.search(r" with (\d+) process", text)[1])
        self.rows = {}
        table = re.split(r"^-{120,}\n", text, flags=re.MULTILINE)[3]
        for line in filter(None, table.splitlines()):
            if heading := re.match(r"--- Event Stage \d+: (.*)", line):
                stage = heading[1]
                continue
            name, *fields = line.replace("Multiple stages", "0 0 0 0 0").rsplit(maxsplit=20)
            self.rows[stage, name] = Row(*map(float, fields[:2] + fields[4:9]))

    def __getitem__(self, key):
        return self.rows[key if isinstance(key, tuple) else ("Main Stage", key)]

    @property
    def events(self):
        return [event for _, event in self.rows]

    def total(self, title):
        """The last column of a line of the run's totals."""
        return float(re.search(rf"^{re.escape(title)}:.* (\S+)$", self.text, re.MULTILINE)[1])

    def section(self, title):
        """One of flopwatch's own tables: the columns by (stage, event). A stage's event is None."""
        lines = self.text.split("\n" + title)[1].split("\n\n")[0].splitlines()[2:]
        rows = {}
        for line in lines:
            name, *columns = re.split(r"\s{2,}", line.strip())
            if line.startswith("    "):
                rows[stage_of(rows), name] = columns
            else:
                rows[name, None] = columns
        return rows


def stage_of(rows):
    return next(reversed(rows))[0]
