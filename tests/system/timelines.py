"""Converts the timeline in the folder "tl", and reads both formats back. Times are in ns."""

import json
import re
import shutil
from collections import Counter, defaultdict, deque
from typing import NamedTuple

import pytest

RECORD = "-log_timeline tl"


class Slice(NamedTuple):
    rank: int
    track: str
    name: str
    begin: int
    end: int


class Arrow(NamedTuple):
    sender: int
    receiver: int
    size: int
    left: int
    arrived: int


class Drawn:
    def counts(self):
        return Counter(each.name for each in self.slices)

    def check_nesting(self):
        tracks = defaultdict(list)
        for each in sorted(self.slices, key=lambda each: (each.begin, -each.end)):
            ends = tracks[each.rank, each.track]
            while ends and ends[-1] <= each.begin and ends[-1] < each.end:
                ends.pop()
            assert not ends or each.end <= ends[-1], each
            ends.append(each.end)


class Chrome(Drawn):
    def __init__(self, run, *options, folder="tl"):
        self.errors = run.flopwatch("timeline", folder, "-o", "out.json", *options).stderr
        self.whole = json.loads(run.read("out.json"))
        self.events = defaultdict(list)
        for event in self.whole["traceEvents"]:
            event["ns"] = round(1000 * event["ts"])
            self.events[event["ph"]].append(event)
        tracks = {
            e["tid"]: e["args"]["name"] for e in self.events["M"] if e["name"] == "thread_name"
        }
        self.slices = [
            Slice(e["pid"], tracks[e["tid"]], e["name"], e["ns"], e["ns"] + round(1000 * e["dur"]))
            for e in self.events["X"]
            if e["cat"] != "message"
        ]
        ends = {event["id"]: event for event in self.events["f"]}
        assert sorted(ends) == sorted(event["id"] for event in self.events["s"])
        self.arrows = [
            Arrow(e["pid"], ends[e["id"]]["pid"], e["args"]["bytes"], e["ns"], ends[e["id"]]["ns"])
            for e in self.events["s"]
        ]
        self.check_nesting()
        self.check_ends_of_arrows()

    def check_ends_of_arrows(self):
        """Perfetto draws from the slice that began first, and shows only the slices' arguments."""
        shown = Counter(
            (
                e["name"],
                e["pid"],
                e["ns"],
                e["args"]["bytes"],
                e["args"].get("to", e["args"].get("from")),
            )
            for e in self.events["X"]
            if e["cat"] == "message" and "tag" in e["args"]
        )
        sends = [("send", a.sender, a.left, a.size, a.receiver) for a in self.arrows]
        receives = [("receive", a.receiver, a.arrived, a.size, a.sender) for a in self.arrows]
        assert shown == Counter(sends + receives)


class Otf2(Drawn):
    """Pairs messages as OTF2's readers do: by communicator, ranks and tag, in order of posting."""

    def __init__(self, run, *options, folder="tl"):
        shutil.rmtree(run.folder / "archive", ignore_errors=True)
        made = run.flopwatch(
            "timeline", folder, "-f", "otf2", "-o", "archive", *options, status=None
        )
        if not shutil.which("otf2-print") or "without OTF2" in made.stderr:
            pytest.skip("OTF2 is not installed")
        assert made.returncode == 0, made.stderr
        printed = run("otf2-print", "-Werror", "-A", "archive/traces.otf2")
        assert printed.stderr == ""
        assert not re.search("warning|error:|INVALID", printed.stdout)
        self.text = printed.stdout
        pattern = r'^LOCATION +(\d+) +Name: "(.*?)".*Group: "rank (\d+)"'
        places = {n: (int(rank), name) for n, name, rank in re.findall(pattern, self.text, re.M)}

        self.slices = []
        stacks, sends, receives, posts = defaultdict(list), defaultdict(deque), [], {}
        records = re.findall(r"^([A-Z_]+) +(\d+) +(\d+) +(.*)", self.text, re.M)
        for order, (kind, location, time, rest) in enumerate(records):
            if kind == "ENTER":
                stacks[location].append((rest, int(time)))
            elif kind == "LEAVE":
                region, begin = stacks[location].pop()
                assert region == rest
                name = re.match(r'Region: "(.*)"', rest)[1]
                self.slices.append(Slice(*places[location], name, begin, int(time)))
            elif kind == "MPI_IRECV_REQUEST":
                posts[location, rest.split()[-1]] = order
            elif kind in ("MPI_SEND", "MPI_RECV", "MPI_IRECV"):
                pattern = r"<(\d+)>\), Communicator: (.*), Tag: (\d+), Length: (\d+)"
                peer, comm, tag, size = re.search(pattern, rest).groups()
                own, other = places[location][0], places[peer][0]
                if kind == "MPI_SEND":
                    sends[comm, own, other, tag].append((int(size), int(time)))
                else:
                    posted = posts.pop((location, rest.split()[-1])) if "IRECV" in kind else order
                    receives.append((posted, (comm, other, own, tag), int(size), int(time)))

        self.arrows = []
        for _, channel, size, arrived in sorted(receives):
            sent, left = sends[channel].popleft()
            assert sent == size
            self.arrows.append(Arrow(*channel[1:3], size, left, arrived))
        assert not posts
        assert not any([*sends.values(), *stacks.values()])


FORMATS = pytest.mark.parametrize("drawn", [Chrome, Otf2])
