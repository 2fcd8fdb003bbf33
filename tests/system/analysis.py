"""Reads the format `analysis`."""

import json


def findings(run, path):
    return json.loads(run.flopwatch("view", path, "-f", "analysis").stdout)["findings"]


def ids(run, path):
    return [finding["id"] for finding in findings(run, path)]
