"""Prints each rank's waiting in MPI, in seconds, from a whole timeline in OTF2. It is the reference
for the profile's estimate, and knows blocking collectives and messages of one thread."""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from pathlib import Path

RECORD = re.compile(r"([A-Z_]+) +(\d+) +(\d+) +(.*)")
MESSAGE = re.compile(r"<(\d+)>\), Communicator: .*<(\d+)>, Tag: (\d+)")
COLLECTIVE = re.compile(r"Operation: (\w+), Communicator: .*?<(\d+)>, Root: (?:\d+ .*<(\d+)>)?")
Channel = tuple[str, int, int, str]


@dataclass
class Call:
    rank: int
    name: str
    begin: int
    end: int = 0
    waited: int = 0

    def wait_for(self, time: int) -> None:
        if time <= self.end:
            self.waited = max(self.waited, time - self.begin)


class Timeline:
    def __init__(self, archive: Path) -> None:
        self.calls: list[Call] = []
        self.sends: defaultdict[Channel, deque[Call]] = defaultdict(deque)
        self.receives: list[tuple[int, int, Channel, Call]] = []
        self.collectives: defaultdict[tuple[str, int], list[Call]] = defaultdict(list)
        self.roots: dict[tuple[str, int], int] = {}
        self._posts: dict[tuple[int, str], int] = {}
        self._instances: Counter[tuple[str, int]] = Counter()
        command = ["otf2-print", "-A", str(archive / "traces.otf2")]
        text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self._ranks = dict(re.findall(r'^LOCATION +(\d+) .*Group: "rank (\d+)"', text, re.M))
        stacks: defaultdict[str, list[Call]] = defaultdict(list)
        for record in filter(None, map(RECORD.fullmatch, text.splitlines())):
            kind, location, time, rest = record.groups()
            if kind == "ENTER":
                stacks[location].append(Call(self._rank(location), rest.split('"')[1], int(time)))
            elif kind == "LEAVE":
                stacks[location][-1].end = int(time)
                self.calls.append(stacks[location].pop())
            elif kind.startswith("MPI_"):
                self._add(kind, rest, stacks[location][-1])

    def _rank(self, location: str) -> int:
        return int(self._ranks[location])

    def _add(self, kind: str, rest: str, call: Call) -> None:
        if kind == "MPI_IRECV_REQUEST":
            self._posts[call.rank, rest.split()[-1]] = call.begin
        elif message := MESSAGE.search(rest):
            peer, comm, tag = self._rank(message[1]), message[2], message[3]
            if kind == "MPI_SEND":
                self.sends[comm, call.rank, peer, tag].append(call)
                return
            posted = (
                self._posts.pop((call.rank, rest.split()[-1])) if "IRECV" in kind else call.begin
            )
            self.receives.append((posted, len(self.receives), (comm, peer, call.rank, tag), call))
        elif collective := COLLECTIVE.search(rest):
            operation, comm, root = collective.groups()
            self._instances[comm, call.rank] += 1
            instance = comm, self._instances[comm, call.rank]
            self.collectives[instance].append(call)
            if operation.startswith(("BCAST", "SCATTER")):
                self.roots[instance] = self._rank(root)

    def waiting(self) -> list[float]:
        for posted, _, channel, receive in sorted(self.receives):
            send = self.sends[channel].popleft()
            receive.wait_for(send.begin)
            if not send.name.startswith(("MPI_I", "MPI_Start")):
                send.wait_for(posted)
        for instance, calls in self.collectives.items():
            root = self.roots.get(instance)
            for call in calls:
                for other in calls:
                    if root in (None, call.rank, other.rank):
                        call.wait_for(other.begin)
        sums = [0.0] * len(set(self._ranks.values()))
        for call in self.calls:
            sums[call.rank] += call.waited / 1e9
        return sums


if __name__ == "__main__":
    print(json.dumps(Timeline(Path(sys.argv[1])).waiting()))
