"""Includes point one way, as docs/architecture.md says."""

import graphlib
import re
from pathlib import Path

SOURCE = Path(__file__).parents[2]

CORE = "profile/ system/ analysis/ reports/ ports/ record/ handlers/ runtime/".split()
LISTS = ["src/features/list.def", "src/features/report_list.def"]
FEATURES = [path.name for path in (SOURCE / "src/features").iterdir() if path.is_dir()]

MAY_USE = {
    "include": [],
    "src/profile": [],
    "src/system": ["profile/"],
    "src/analysis": ["profile/"],
    "src/reports": ["profile/", "analysis/"],
    "src/reports/terminal.cpp": ["reports/", "system/"],
    "src/timeline": ["profile/", "system/", "analysis/"],
    "src/readers": ["profile/", "system/"],
    "src/ports": ["profile/"],
    "src/record": ["profile/", "system/", "ports/"],
    "src/handlers": ["profile/", "system/", "ports/", "record/"],
    "src/runtime": CORE,
    "src/runtime/feature.cpp": [*CORE, "features/list.def"],
    **{f"src/features/{name}": CORE for name in FEATURES},
    "src/cli": ["profile/", "system/", "analysis/", "reports/", "readers/", "timeline/"],
    "src/adapters": ["profile/", "system/", "ports/"],
    "bindings": ["adapters/loading/any_mpi.h"],
    "bindings/python/readers.cpp": ["analysis/", "readers/", "reports/"],
}


def includes():
    """Each source, with the headers of src/ that it names."""
    for folder in ("include", "src", "bindings"):
        for path in (SOURCE / folder).rglob("*.[ch]*"):
            if path.suffix in (".c", ".h", ".cpp", ".hpp"):
                named = re.findall(r'#include ["<](.*)[">]', path.read_text())
                ours = [name for name in named if (SOURCE / "src" / name).is_file() or ".." in name]
                yield str(path.relative_to(SOURCE)), ours


def test_each_part_uses_only_those_below_it():
    found = dict(includes())
    assert len(found) > 300
    for source, headers in found.items():
        part = max((part for part in MAY_USE if f"{source}/".startswith(f"{part}/")), key=len)
        allowed = (part.removeprefix("src/") + "/", *MAY_USE[part])
        assert [header for header in headers if not header.startswith(allowed)] == [], source


def test_no_header_includes_itself():
    graph = {source.removeprefix("src/"): headers for source, headers in includes()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) >= len(graph)
