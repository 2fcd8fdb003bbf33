"""Runs clang-tidy on the batches of build/UnifiedSources, except those known to be clean.

A batch is known by all that decides the result: its text after preprocessing, with comments and
macros, its flags, the checks and clang-tidy's version.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/UnifiedSources"
CLEAN = Path(os.environ["FLOPWATCH_CACHE"]) / "clang-tidy"
TIDY = str(ROOT / "build/linters/bin/clang-tidy")

Entry = dict[str, str]


def output_of(command: list[str], folder: str | Path = ROOT) -> bytes:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def key_of(entry: Entry, settings: bytes) -> str:
    words = shlex.split(entry["command"])
    del words[words.index("-o") : words.index("-o") + 2]
    text = output_of([*words, "-E", "-C", "-dD", "-P", "-w"], entry["directory"])
    whole = settings + " ".join(words).encode() + text
    return hashlib.sha256(whole.replace(bytes(ROOT), b"")).hexdigest()


def is_clean(entry: Entry, settings: bytes) -> bool:
    mark = CLEAN / key_of(entry, settings)
    if not mark.exists():
        command = [TIDY, "-p", str(BUILD), "--quiet", entry["file"]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
            return False
    mark.touch()
    return True


def main() -> int:
    CLEAN.mkdir(parents=True, exist_ok=True)
    settings = output_of([TIDY, "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    listed: list[Entry] = json.loads((BUILD / "compile_commands.json").read_text())
    entries = {each["file"]: each for each in listed if "/site-packages/" not in each["file"]}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda entry: is_clean(entry, settings), entries.values()))
    print(f"clang-tidy: {sum(results)} of {len(results)} batches are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
