"""The code that the docs show is compiled and run, and their links lead somewhere."""

import re

import pytest

from consuming import STRICT, pkg_config
from docs import PAGES, blocks

# What a fragment takes from the program around it.
HEADERS = """
#include <flopwatch/flopwatch.h>
#include <stdio.h>
#ifdef __cplusplus
#include <cstdio>
#include <flopwatch/flopwatch.hpp>
struct Matrix { int nonzeros() const { return 1; } };
using cudaStream_t = void*;
void launch_kernel(const Matrix&, cudaStream_t) {}
void assemble() {}
void solve() {}
double assemble_my_cells() { return 1; }
#else
void my_begin(void* state, const flopwatch_moment* moment) { (void)state, (void)moment; }
void* my_state;
#endif
"""
COMPILERS = {"c": ("cc", "-std=c99"), "cpp": ("c++", "-std=c++17"), "fortran": ("gfortran",)}


def whole_program(code):
    if "int main(" in code:
        return code
    if code.startswith("void "):
        return f"{HEADERS}{code}int main() {{}}\n"
    includes = "".join(re.findall(r"^#include.*\n", code, re.MULTILINE))
    statements = re.sub(r"^#include.*\n", "", code, flags=re.MULTILINE)
    return f"{HEADERS}{includes}int main() {{\n{statements}}}\n"


@pytest.mark.parametrize(("language", "code"), blocks(*COMPILERS))
def test_compiled_code(run, prefix, language, code):
    if language == "fortran":
        source, packages = run.folder / "app.f90", "flopwatch-fortran"
    else:
        source, packages = run.folder / f"app.{language}", "flopwatch flopwatch-perfstubs"
        packages = "flopwatch-petsclog" if "petscsys.h" in code else packages
        code = whole_program(code)
    source.write_text(code)
    flags = *STRICT, "-fopenmp", *pkg_config(run, prefix, packages)
    run(*COMPILERS[language], source, *flags)
    assert run("./a.out", options="-log_view -log_strict").stderr == ""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
