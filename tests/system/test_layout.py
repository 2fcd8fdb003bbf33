"""Includes point one way, and nothing names a feature, as docs/architecture.md says."""

import graphlib
import re
from pathlib import Path

SOURCE = Path(__file__).parents[2]
FEATURES = sorted(path.name for path in (SOURCE / "src/features").iterdir() if path.is_dir())
LIST = "features/list.def"

SHARED = ["profile/", "system/", "analysis/", "reports/"]
LIBRARY = [*SHARED, "ports/", "record/", "handlers/", "runtime/"]
COMMAND = [*SHARED, "readers/", "cli/"]

MAY_USE = {
    "include": [],
    "src/profile": [],
    "src/system": ["profile/"],
    "src/analysis": ["profile/"],
    "src/reports": ["profile/", "analysis/"],
    "src/reports/terminal.cpp": ["reports/", "system/"],
    "src/readers": ["profile/", "system/"],
    "src/ports": ["profile/"],
    "src/record": ["profile/", "system/", "ports/"],
    "src/handlers": ["profile/", "system/", "ports/", "record/"],
    "src/runtime": [*LIBRARY, LIST],
    "src/cli": [*COMMAND, LIST, "ports/option_list.hpp"],
    **{f"src/features/{name}": LIBRARY for name in FEATURES},
    **{f"src/features/{name}/shared": SHARED for name in FEATURES},
    **{f"src/features/{name}/command": [*COMMAND, f"features/{name}/shared/"] for name in FEATURES},
    "src/adapters": ["profile/", "system/", "ports/"],
    "src/adapters/mpi/wrappers.cpp": ["adapters/mpi/", "profile/", "runtime/untimed_poll.hpp"],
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


def test_each_feature_has_one_line_in_the_list():
    lines = re.findall(r"^FEATURE\((\w+)\).*", (SOURCE / "src" / LIST).read_text(), re.M)
    assert sorted(lines) == FEATURES


def test_nothing_else_names_a_feature():
    """Not by its folder, what it declares for the list, or its options as code looks them up."""
    for name in FEATURES:
        folder = SOURCE / "src/features" / name
        own = "".join(path.read_text() for path in folder.rglob("*.?pp"))
        options = re.findall(r'\{(?:\.name = )?"(-[a-z_]+)",', own)
        assert options or "options() const" not in own, name
        # The readers know PETSc's option of this name.
        options = [f'"{option}"' for option in options if option != "-log_view_gpu_time"]
        words = [f"features/{name}", f"{name}_feature", f"{name}_rules", f"{name}_command"]
        for part in ("src", "bindings", "include", "cmake"):
            for path in (SOURCE / part).rglob("*"):
                if path.is_file() and folder not in path.parents and path.suffix != ".pyc":
                    text = path.read_text()
                    named = words + (options if part == "src" else [])  # bindings are users
                    assert [word for word in named if word in text] == [], path
