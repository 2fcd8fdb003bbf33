"""These tests run inside the installed wheel; tests/system/test_python.py starts them."""

import pytest

import flopwatch


@pytest.fixture(autouse=True)
def fresh_log():
    flopwatch.init([])
    flopwatch.tree_start()
    yield
    flopwatch.finish()
