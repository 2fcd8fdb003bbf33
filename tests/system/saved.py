"""Reads a saved profile back."""

import json


class Saved:
    def __init__(self, path):
        self.whole = json.loads(path.read_text())
        self.ranks = self.whole["total"]["ranks"]
        self.events = {(row["stage"], row["name"]): row for row in self.whole["events"]}

    def __getitem__(self, key):
        return self.events[key if isinstance(key, tuple) else ("Main Stage", key)]

    def sums(self, metric):
        """Over ranks, for the events of Main Stage that have any."""
        rows = [row for row in self.whole["events"] if row["stage"] == "Main Stage"]
        return {row["name"]: row[metric]["sum"] for row in rows if row.get(metric, {}).get("sum")}

    def paths(self):
        paths = []
        for node in self.whole["tree"]:
            above = "" if node["parent"] is None else paths[node["parent"]] + " > "
            paths.append(above + node["name"])
        return paths
