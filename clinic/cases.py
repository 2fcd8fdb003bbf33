"""The programs, how each is run, and what flopwatch must say of it."""

from typing import NamedTuple


class Case(NamedTuple):
    source: str
    finding: str | None = None  # the id of the first; a healthy program must have none
    place: str = ""  # that the finding's function, event, file or ranks must have, as in "rank 1"
    cure: str | None = None  # arguments, after the others, that take the problem away
    ranks: int = 2
    threads: int = 1
    arguments: str = ""
    flags: str = ""
    label: str = ""

    @property
    def name(self) -> str:
        return self.label or self.source.split(".")[0]


def petsc(label: str, finding: str | None, place: str, arguments: str, cure: str | None) -> Case:
    return Case("petsc_poisson.c", finding, place, cure, arguments=arguments, label=label)


def threaded(source: str, finding: str | None, place: str, cure: str | None = None) -> Case:
    return Case(source, finding, place, cure, ranks=1, threads=2)


CURED = "cured"
PLANTED = [
    Case("uneven_cells.c", "uneven-work", "relax_cells, rank 1", CURED),
    Case("slightly_uneven.c", "uneven-work", "relax_cells, rank 0", CURED),
    Case("serial_remeshing.c", "uneven-work", "remesh, rank 0", CURED),
    Case("uneven_samples.c", "uneven-work", "take_samples, rank 1", CURED),
    Case("uneven_columns.f90", "uneven-work", "radiate, rank 0", CURED),
    Case("uneven_particles.py", "uneven-work", "push_particles, rank 1"),
    Case("alternating_phases.c", "moving-imbalance", "move_", CURED),
    Case("random_load.cpp", "moving-imbalance", "react", CURED),
    Case("taking_turns.c", "late-sender", "sweep"),
    Case("slow_producer.c", "late-sender", "prepare_block, rank 0", CURED),
    Case("idle_analysis_rank.c", "uneven-roles", "analys, rank 1"),
    Case("one_value_a_message.c", "tiny-messages", "exchange_border", CURED),
    Case("one_value_a_reduction.c", "tiny-messages", "sum_histogram", CURED),
    Case("one_value_a_request.c", "tiny-messages", "migrate_particles"),
    Case("large_transpose.c", "communication", "transpose, MPI_Alltoall"),
    Case("whole_field_exchange.c", "communication", "exchange_field", CURED),
    Case("one_core.c", "shared-cores", "rank 0, rank 1", CURED),
    Case("too_many_threads.c", "shared-cores", "rank"),
    Case("busy_neighbour.c", "shared-cores", "rank 1", CURED),
    Case("one_value_a_write.c", "small-io", "write_results, results", CURED),
    Case("flushed_lines.cpp", "small-io", "write_probes, probes.log, rank 0", CURED),
    Case("independent_mpi_writes.c", "small-io", "write_field, field.dat"),
    Case("unbuffered_reads.py", "small-io", "read_records, records.bin", ranks=1),
    Case("output_by_one_rank.c", "serial-io", "write_field, field0.dat, rank 0", CURED),
    Case("frequent_checkpoints.c", "io", "save_checkpoint, checkpoint", CURED),
    Case("reopened_table.c", "io", "look_up, table"),
    threaded("triangular_loop.c", "uneven-threads", "add_pair_forces", CURED),
    threaded("serial_between_regions.c", "idle-threads", "sort_particles", CURED),
    threaded("short_regions.c", "thread-barriers", "scale_row"),
    threaded("critical_section.c", "lock-contention", "deposit_charge", CURED),
    threaded("uneven_workers.cpp", "uneven-threads", "trace_rays", CURED),
    threaded("shared_mutex.cpp", "lock-contention", "tally"),
    Case("napping_waiter.c", "uneven-work", "relax_cells, rank 1"),
    Case("coupled_models.c", "uneven-roles", "step_ice, rank 1"),
    Case("uneven_and_sleeping.c", "uneven-work", "relax_cells, rank 1", CURED),
    Case("sleeping_poll.c", "blocked", "is_told_to_stop", CURED),
    Case("one_rank_sleeps.c", "blocked", "ask_coupled_model, rank 0", CURED),
    Case("sleeping_script.py", "blocked", "wait_for_job", ranks=1),
    Case("tables_before_init.c", "start-up", "build_tables", CURED),
    Case("plots_after_finalize.c", "shut-down", "rank 0", CURED),
    Case("leaked_buffers.c", "memory-growth"),
    Case("growing_history.cpp", "slowing-down", "search_history", CURED),
    Case("stencil.c", "unoptimised", "relax_rows", ranks=1, flags="-O0 -g0", label="unoptimised"),
    Case("matrix_products.f90", "reference-blas", "dgemm", ranks=1, flags="REFERENCE_BLAS"),
    petsc("weak_preconditioner", "many-iterations", "KSPSolve", "-pc_type jacobi -solves 4", None),
    petsc(
        "repeated_set_up",
        "multigrid-set-up",
        "PCSetUp",
        "-pc_type gamg -ksp_rtol 0.1 -solves 12 -changes_matrix -pc_gamg_reuse_interpolation 0",
        "-ksp_reuse_preconditioner",
    ),
    petsc("direct_solver", "factorisation", "Factor", "-pc_type lu -ksp_type preonly", None),
    petsc("costly_assembly", "outside-events", "integrate", "-pc_type gamg -points 12000", None),
]
HEALTHY = [
    Case("stencil.c"),
    Case("monte_carlo.c"),
    Case("buffered_output.c"),
    Case("filled_slowly.c"),
    Case("overlapped_exchange.cpp"),
    threaded("even_threads.c", None, ""),
    Case("prime_counts.py", ranks=1),
    Case("uneven_columns.f90", arguments=CURED, label="even_columns"),
    petsc("multigrid", None, "", "-pc_type gamg -solves 12", None),
]
