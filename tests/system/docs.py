"""The code in the README and the docs."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]
PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]


def blocks(*languages):
    """As parameters: the language and the code."""
    return [
        pytest.param(language, code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, (language, code) in enumerate(
            re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
        )
        if language in languages
    ]
