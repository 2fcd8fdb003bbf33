import ctypes
import sys
from pathlib import Path

if sys.argv[1] == "python_first":
    import flopwatch
library = ctypes.CDLL("./libmixed.so")
import flopwatch  # noqa: E402


@ctypes.CFUNCTYPE(None)
@flopwatch.Event("Callback")
def callback():
    flopwatch.add_flops(1000)


with flopwatch.Stage("Solve"), flopwatch.Event("Python"):
    flopwatch.add_flops(1)
    library.drive(callback)

maps = Path("/proc/self/maps").read_text().splitlines()
print(*{line.split()[-1] for line in maps if "/libflopwatch.so" in line})
