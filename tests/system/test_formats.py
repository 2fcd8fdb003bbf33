"""Every format, read back by a real parser."""

import csv
import io
import os
import re
import shutil
import signal
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

# The program "alone odd_names" has the same list. It gives the nth n + 1 flops.
NAMES = [b"a,b", b'say "x"', b"a;b", b"<&>", b"back\\", b"two\nlines", b"\xff\xfe", b"x" * 4000]
NAMES += [b"=1+1", b"\x1b[31m", b"summary", b"self", "Größe".encode()]


@pytest.fixture
def odd(run):
    def report(options):
        output = run(
            run.program("alone"), "odd_names", options=f"{options} -log_threshold 0"
        ).stdout
        assert "\x1b" not in output
        return output

    return report


def test_csv_is_rectangular_and_holds_no_formula(odd):
    rows = list(csv.reader(io.StringIO(odd("-log_view ::ascii_csv"))))
    assert {len(row) for row in rows} == {26}
    events = [row for row in rows[1:] if row[1] != "summary"]
    assert [float(row[8]) for row in events] == list(range(1, len(NAMES) + 1))
    assert [row[1] for row in events[:5]] == [name.decode() for name in NAMES[:5]]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row[:2])


def test_python_runs_and_gives_the_very_names(odd):
    variables = {}
    exec(odd("-log_view ::ascii_info_detail"), variables)
    for flops, name in enumerate(map(os.fsdecode, NAMES), start=1):
        event = "summary (event)" if name == "summary" else name
        assert variables["Stages"][name][event][0]["flop"] == flops
        assert variables["Stages"][name]["summary"][0]["flop"] == flops


def test_xml_is_well_formed(odd):
    root = ElementTree.fromstring(odd("-log_view ::ascii_xml"))
    names = {node.text for node in root.findall("./petscroot/timertree/event/events/event/name")}
    assert {"<&>", 'say "x"', "x" * 4000, "self (event)", "Größe"} < names
    assert len(names - {"self"}) == len(NAMES)


def test_petscs_stylesheet_draws_the_xml(run, odd):
    stylesheet = Path(
        os.environ.get("PETSC_PREFIX", ""), "share/petsc/xml/performance_xml2html.xsl"
    )
    if not (stylesheet.exists() and shutil.which("xsltproc")):
        pytest.skip("needs PETSc and xsltproc")
    odd("-log_view :run.xml:ascii_xml")
    page = run("xsltproc", stylesheet, "run.xml").stdout
    assert "Timings tree" in page
    assert "&lt;&amp;&gt;" in page


def test_line_formats_keep_one_line_for_each_thing(odd):
    stacks = odd("-log_view ::ascii_flamegraph").splitlines()
    depths = [re.fullmatch(r"(.*) \d+", line)[1].count(";") for line in stacks]
    assert sorted(depths) == [0] + [1] * len(NAMES) + [2] * len(NAMES)
    assert len(odd("-log_trace").splitlines()) == 4 * len(NAMES)
    assert len(odd("-log_view ::tree").splitlines()) == 5 + 2 * len(NAMES)


def test_several_reports_at_once_and_appending(run):
    specs = ":a.txt::append,:b.csv:ascii_csv,:c:tree,:d:ascii_xml,:e:ascii_flamegraph"
    for _ in range(2):
        result = run(run.program("alone"), "plain", options=f"-log_view {specs} -get_total_flops")
    assert result.stdout == "Total flops over all processors 1500.\n"
    assert run.files() == ["a.txt", "b.csv", "c", "d", "e"]
    assert run.read("a.txt").count("Performance Summary") == 2


def test_the_dump_is_complete_and_takes_a_name(run):
    run(run.program("alone"), "objects", options="-log dump -log_include_actions")
    dump = run.read("dump.0")
    assert "Actions accomplished 4\n" in dump
    assert f"Name: older than the list\nInfo: {'s' * 100}\n" in dump
    assert re.search(r"Stage 1: Solve\n0 +1 +1500 .* Work\n", dump)


def test_a_trace_survives_a_kill_and_threads_do_not_mix_their_lines(run):
    run(run.program("alone"), "killed", options="-log_trace trace", status=-signal.SIGKILL)
    lines = run.read("trace.0").splitlines()
    assert len(lines) == 4 * 500 * 2 + 1
    assert all(re.fullmatch(r"\[0(\.\d)?\] \S+ Event (begin|end): \w+", line) for line in lines)
    assert lines[-1].endswith("begin: Fatal")


def test_memory_columns_see_an_allocation(run):
    if run.sanitize:
        pytest.skip("a sanitizer replaces the allocator")
    report = run(run.program("alone"), "allocate", options="-log_view -log_view_memory").stdout
    heap, _, peak, resident = map(int, re.search(r"^Allocate .*", report, re.M)[0].split()[-4:])
    assert heap == 50
    assert 45 <= peak <= 55
    assert 45 <= resident <= 55


def test_the_example_handler_sees_every_call(run):
    assert re.match(r"Sum: call \d+ of 10 ", run(run.program("slow_calls")).stdout)
