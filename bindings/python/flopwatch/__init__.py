"""Mark events and stages, count flops, and get one table for the whole job.

    with flopwatch.Stage("Solve"), flopwatch.Event("MatMult"):
        flopwatch.add_flops(2e6)

Run with FLOPWATCH_OPTIONS=-log_view to get the report, and read a saved one with `load`.
"""

from . import _core, _process
from ._core import (
    add_copy_from_gpu,
    add_copy_to_gpu,
    add_flops,
    add_gpu_flops,
    add_gpu_time,
    add_receive,
    add_reduction,
    add_send,
    step,
)
from ._handlers import Handler, Moment
from ._log import (
    finish,
    init,
    is_recording,
    paused,
    report,
    set_metadata,
    set_options,
    set_timeline_active,
    snapshot,
    summary_start,
    tree_start,
    view,
)
from ._marks import Class, Counter, Event, Figures, Stage
from ._profile import Finding, Profile, load

__all__ = [
    "Class",
    "Counter",
    "Event",
    "Figures",
    "Finding",
    "Handler",
    "Moment",
    "Profile",
    "Stage",
    "add_copy_from_gpu",
    "add_copy_to_gpu",
    "add_flops",
    "add_gpu_flops",
    "add_gpu_time",
    "add_receive",
    "add_reduction",
    "add_send",
    "finish",
    "init",
    "is_recording",
    "load",
    "paused",
    "report",
    "set_metadata",
    "set_options",
    "set_timeline_active",
    "snapshot",
    "step",
    "summary_start",
    "tree_start",
    "view",
]
__version__ = _core.version()

_process.settle_in()
