"""Measures how costs grow up to each limit, and shows what happens past it under a memory cap."""

import argparse
import json
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import HERE, Cost, build, cost_of, least_cost, package_flags, verdict

REPORTS = ["-log_view", ":/dev/null,:/dev/null:tree,:/dev/null:json"]
CAPPED = ["prlimit", f"--as={8 << 30}"]
STARVED = ["prlimit", f"--as={256 << 20}"]
MOST_ADDRESS_SPACE = 18 << 30  # so that a fault here cannot take all of the memory
ABOUT_TEN = 15

# A size that must work, and one past the limit, if there is a limit.
SIZES = {
    "name": (4096, 1 << 20),
    "events": (1_000_000, 1_200_000),
    "stages": (10_000, 100_000),
    "nodes": (1_000_000, 2_000_000),
    "depth": (1024, 100_000),
    "threads": (100_000, None),
    "handlers": (1000, 2000),
    "counters": (4000, 40_000),
}


def print_growth(title: str, tenth: Cost, whole: Cost) -> None:
    time, memory = whole.seconds / tenth.seconds, whole.megabytes / tenth.megabytes
    print(
        f"{title:<28}{whole.seconds:7.3f} s {whole.megabytes:6.0f} MB; times a tenth of it:"
        f" {time:4.1f} and {memory:4.1f} {verdict(max(time, memory), ABOUT_TEN)}"
    )


def print_outcome(title: str, cost: Cost) -> None:
    print(f"  {title}: status {cost.status} after {cost.seconds:.2f} s")
    for message in cost.messages:
        print(f"    {message[:150]}")


def print_library(program: str) -> None:
    for thing, (size, too_many) in SIZES.items():
        runs = 1 if size >= 1_000_000 else 3
        tenth = least_cost(program, thing, size // 10, *REPORTS)
        whole = least_cost(program, thing, size, *REPORTS, runs=runs)
        print_growth(f"{thing} {size:,}", tenth, whole)
        if thing == "events":
            print(f"  {whole.megabytes:.0f} MB {verdict(whole.megabytes, 1000)}")
        if too_many:
            past = cost_of(*CAPPED, program, thing, too_many, *REPORTS, check=False)
            print_outcome(f"{too_many:,} in 8 GiB", past)
    starved = cost_of(*STARVED, program, "events", 1_000_000, *REPORTS, check=False)
    print_outcome("1,000,000 events in 256 MiB", starved)


def view_stream(command: Path, size: int) -> Cost:
    script = f"yes '  1 KSP Residual norm 1.0e-03' | head -c {size}; echo; cat \"$0\""
    log = HERE.parent / "tests/samples/uneven.txt"
    with subprocess.Popen(["sh", "-c", script, log], stdout=subprocess.PIPE) as job:
        return cost_of(command, "view", "-", stdin=job.stdout)


def write_json(path: Path, size: int) -> Path:
    """A profile with as many events as make it this large."""
    profile = json.loads((HERE.parent / "tests/samples/uneven.json").read_text())
    row = json.dumps({**profile["events"][0], "name": "@"})
    names = [f"Event{i}" for i in range(size // (len(row) + 64))]
    profile |= {"event_names": [{"name": name, "class": ""} for name in names]}
    before, after = json.dumps(profile | {"events": "@", "tree": []}).split('"@"')
    with path.open("w") as file:
        file.write(before + "[" + row.replace("@", names[0]))
        file.writelines("," + row.replace("@", name) for name in names[1:])
        file.write("]" + after)
    return path


def write_xml(path: Path, size: int, depth: int = 1) -> Path:
    """A call tree this large, of chains this deep."""
    sample = (HERE.parent / "tests/samples/uneven.xml").read_text()
    start, end = sample.index("<event>"), sample.rindex("</event>") + len("</event>")
    node = sample[start : sample.index("</name>", start)].replace("<name>", "<name>@")
    figures = sample[sample.index("</name>", start) : sample.index("<events>", start)]
    chain = "<events>".join(depth * [node + figures]) + "</events>".join(depth * ["</event>"])
    with path.open("w") as file:
        file.write(sample[:start])
        file.writelines(chain.replace("@", str(i)) for i in range(max(size // len(chain), 1)))
        file.write(sample[end:])
    return path


def print_command(command: Path, path: Path) -> None:
    most = 1 << 30
    print_growth(
        "4 GiB of job output", view_stream(command, 4 * most // 10), view_stream(command, 4 * most)
    )
    writers: dict[str, Callable[[Path, int], Path]] = {"JSON": write_json, "XML": write_xml}
    for kind, write in writers.items():
        tenth = least_cost(command, "view", write(path, most // 10))
        print_growth(
            f"1 GiB of {kind}", tenth, cost_of(command, "view", write(path, most - (1 << 24)))
        )
        print_outcome("in 256 MiB", cost_of(*STARVED, command, "view", path, check=False))
        with path.open("r+") as file:
            file.truncate(8 * most)
        print_outcome("8 GiB", cost_of(*CAPPED, command, "view", path, check=False))
    tenth = least_cost(command, "view", write_xml(path, 0, 104))
    print_growth(
        "XML nested 2,100 deep", tenth, least_cost(command, "view", write_xml(path, 0, 1045))
    )
    deep = cost_of(*CAPPED, command, "view", write_xml(path, 0, 100_000), check=False)
    print_outcome("200,000 deep", deep)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    prefix = parser.parse_args().prefix.resolve()
    resource.setrlimit(resource.RLIMIT_AS, (MOST_ADDRESS_SPACE, MOST_ADDRESS_SPACE))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_library(build(folder / "sized", "cc", "sized.c", package_flags(prefix, "flopwatch")))
        print_command(prefix / "bin/flopwatch", folder / "input")


if __name__ == "__main__":
    main()
