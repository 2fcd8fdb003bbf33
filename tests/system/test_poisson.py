"""The example's report, against figures worked out from the algorithm alone."""

import re

import pytest

from report import Report


def expected_work(n, rows, iterations):
    """Calls, flops, halo exchanges and dot products, on a rank that has this many rows."""
    k = iterations
    vector = 2 * n * rows  # flops of a dot product or an update
    stencil = rows * (5 * n - 2)
    return {
        ("Setup", "Assemble"): (1, rows * (6 * n + 3), 0, 0),
        ("Solve", "MatMult"): (k, k * stencil, k, 0),
        ("Solve", "HaloExchange"): (k, 0, k, 0),
        ("Solve", "VecDot"): (2 * k + 1, (2 * k + 1) * vector, 0, 2 * k + 1),
        ("Solve", "VecAXPY"): (2 * k, 2 * k * vector, 0, 0),
        ("Solve", "VecAYPX"): (k, k * vector, 0, 0),
        ("Solve", "CGSolve"): (1, k * stencil + (5 * k + 1) * vector, k, 2 * k + 1),
        ("Check", "VecDot"): (2, 2 * vector, 0, 2),
        ("Check", "VecAXPY"): (1, vector, 0, 0),
    }


def as_printed(value, layout):
    return float(format(value, layout))


def check(output, n, rows_by_rank):
    iterations = int(re.search(r"(\d+) iterations, .*: correct", output)[1])
    ranks = len(rows_by_rank)
    most = expected_work(n, max(rows_by_rank), iterations)
    least = expected_work(n, min(rows_by_rank), iterations)
    report = Report(output)
    traffic = report.section("MPI traffic")

    assert list(report.rows) == list(most)
    for key, (calls, flops, exchanges, dots) in most.items():
        messages = exchanges * 2 * (ranks - 1)
        assert report[key] == (
            calls,
            1,
            as_printed(flops, ".2e"),
            as_printed(flops / least[key][1], ".1f") if flops else 0,
            as_printed(messages, ".1e"),
            as_printed(8 * n, ".1e") if messages else 0,
            as_printed(dots, ".1e"),
        )
        exact = 2 * [messages, 8 * n * messages] + [ranks * dots, 8 * ranks * dots]
        assert [int(column) for column in traffic.get(key, 6 * [0])] == exact

    whole = expected_work(n, n, iterations)
    outermost = [key for key in whole if key[0] != "Solve" or key[1] == "CGSolve"]
    assert report.total("Flops") == as_printed(sum(whole[key][1] for key in outermost), ".3e")
    assert f"Counter 'Stencil': {iterations * n * n} points" in output


def test_the_demos_run(run):
    if run.sanitize:
        pytest.skip("too slow under a sanitizer")
    check(run.job(*2 * [[run.program("poisson"), "-log_view"]]).stdout, 400, [200, 200])


@pytest.mark.parametrize(
    ("n", "imbalance", "rows_by_rank"), [(40, 3, [10, 30]), (3, 1, [1, 1, 1]), (4, 1, [2, 2])]
)
def test_other_shapes(run, n, imbalance, rows_by_rank):
    rank = [run.program("poisson"), "--n", n, "--imbalance", imbalance, "-log_view"]
    check(run.job(*len(rows_by_rank) * [rank]).stdout, n, rows_by_rank)
