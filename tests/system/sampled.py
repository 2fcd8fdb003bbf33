"""Reading a sampled profile through the command."""

import json


def stacks(run, file="run.json"):
    lines = run.flopwatch("view", file, "-f", "stacks").stdout.splitlines()
    return {path: int(time) for path, _, time in (line.rpartition(" ") for line in lines)}


def functions(run, file="run.json"):
    analysis = json.loads(run.flopwatch("view", file, "-f", "analysis").stdout)
    return {row["name"]: row for row in reversed(analysis["functions"])}


def remarks(run):
    return " ".join(json.loads(run.read("run.json"))["sampled_stacks"]["remarks"])
