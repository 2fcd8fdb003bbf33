"""Fails unless every test has run in at least one of the named builds.

A test may be skipped where it cannot run, as under a sanitizer, but not everywhere.
"""

import sys
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]


def main(builds: list[str]) -> int:
    expected = {
        f"suite {path.stem.removeprefix('test_')}" for path in ROOT.glob("tests/system/test_*.py")
    }
    expected |= {
        f"suite {path.name.removesuffix('.test.js')}"
        for path in ROOT.glob("tests/browser/*.test.js")
    }
    expected |= {"suite unit", "suite api", "suite gpu", "suite requests"}
    ran: set[str] = set()
    for results in (path for build in builds for path in Path(build).glob("results/*.xml")):
        for case in ElementTree.parse(results).iter("testcase"):
            group = (
                "suite"
                if results.name == "ctest.xml"
                else f"{results.stem}: {case.get('classname')}"
            )
            name = f"{group} {case.get('name')}"
            expected.add(name)
            if case.find("skipped") is None:
                ran.add(name)
    for name in sorted(expected - ran):
        print(f"never ran: {name}")
    print(f"{len(ran)} of {len(expected)} tests and suites ran")
    return 0 if ran >= expected else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
