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


def rows(run, section):
    """Of every snapshot in the folder."""
    try:
        snapshots = [json.loads(path.read_text()) for path in run.folder.glob("live/*.json")]
    except FileNotFoundError:  # a rank has just learnt its job's name
        return []
    return [row for snapshot in snapshots for row in snapshot[section]]


def states(run):
    return sorted(rows(run, "live"), key=lambda state: state["rank"])


def calls_saved(run, event):
    """A snapshot can name an event, or show a thread inside it, before it counts the call."""
    return sum(row["count"]["sum"] for row in rows(run, "events") if row["name"] == event)


def merged(run, *options):
    result = run.flopwatch("view", "live", "-o", "merged.json", *options)
    return Saved(run.folder / "merged.json"), result.stderr


def top(run):
    return " ".join(run.flopwatch("top", "live", "--once", status=None).stdout.split())
