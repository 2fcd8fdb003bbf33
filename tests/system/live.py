"""Following a program that runs under -log_live."""

import json
import time

from saved import Saved

OFTEN = "-log_live live -log_live_interval 0.02"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


def states(run):
    """Of every snapshot in the folder, by rank."""
    found = []
    for path in run.folder.glob("live/*.json"):
        try:
            found += json.loads(path.read_text())["live"]
        except FileNotFoundError:  # a rank has just learnt its job's name
            return []
    return sorted(found, key=lambda state: state["rank"])


def merged(run, *options):
    result = run.flopwatch("view", "live", "-o", "merged.json", *options)
    return Saved(run.folder / "merged.json"), result.stderr


def top(run):
    return " ".join(run.flopwatch("top", "live", "--once", status=None).stdout.split())
