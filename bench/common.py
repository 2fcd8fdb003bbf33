"""What the benchmark scripts share."""

import os
import resource
import subprocess
import time
from pathlib import Path
from typing import IO, NamedTuple

HERE = Path(__file__).parent
SUMMARY = ["-log_view", ":/dev/null"]
TREE = ["-log_view", ":/dev/null,:/dev/null:ascii_flamegraph"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    status: int
    messages: list[str]
    output: str


def package_flags(prefix: Path, name: str) -> list[str]:
    search_path = os.pathsep.join(str(path) for path in prefix.glob("**/pkgconfig"))
    environment = {**os.environ, "PKG_CONFIG_PATH": search_path}
    command = ["pkg-config", "--cflags", "--libs", name]
    return subprocess.check_output(command, env=environment, text=True).split()


def petsc_flags(prefix: Path) -> list[str]:
    folders = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    return ["-DWITH_PETSC", *folders, "-lpetsc", "-lmpi"]


def build(program: Path, compiler: str, source: str, flags: list[str]) -> str:
    subprocess.check_call([compiler, "-O2", "-pthread", HERE / source, "-o", program, *flags])
    return str(program)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(*command: object, stdin: IO[bytes] | None = None, check: bool = True) -> Cost:
    # The system's own figure for a child's memory would start from this script's.
    timed = ["/usr/bin/time", "--quiet", "-f", "%M", *map(str, command)]
    start = time.perf_counter()
    result = subprocess.run(timed, stdin=stdin, check=check, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    messages = result.stderr.splitlines()  # a child of the program may have the last word
    kibibytes = messages.pop(max(i for i, line in enumerate(messages) if line.isdigit()))
    return Cost(seconds, int(kibibytes) * 1024 / 1e6, result.returncode, messages, result.stdout)


def least_cost(*command: object, runs: int = 3) -> Cost:
    return min(cost_of(*command) for _ in range(runs))


def verdict(value: float, at_most: float | None = None, at_least: float | None = None) -> str:
    if at_most is not None:
        return f"(at most {at_most:g}: {'met' if value <= at_most else 'MISSED'})"
    if at_least is not None:
        return f"(at least {at_least:g}: {'met' if value >= at_least else 'MISSED'})"
    return ""
