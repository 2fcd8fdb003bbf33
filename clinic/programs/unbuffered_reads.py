"""Records are read one by one, without a buffer."""

from pathlib import Path


def read_records(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        while file.read(16):
            pass


records = Path("records.bin")
records.write_bytes(bytes(24_000_000))
read_records(records)
