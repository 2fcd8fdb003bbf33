"""What programs/unmodified/traffic.* do."""

FORTRAN_FLAGS = "-fallow-argument-mismatch", "-ffree-line-length-none"

# Of traffic.c and its translations, over both ranks.
TRAFFIC = {
    "count": {
        "MPI_Send": 3, "MPI_Recv": 3, "MPI_Irecv": 4, "MPI_Isend": 4, "MPI_Waitall": 4,
        "MPI_Recv_init": 2, "MPI_Start": 4, "MPI_Ssend": 4, "MPI_Wait": 4, "MPI_Request_free": 2,
        "MPI_Allreduce": 8, "MPI_Bcast": 2, "MPI_Allgather": 2, "MPI_Barrier": 10,
        "MPI_File_open": 2, "MPI_File_write_all": 2, "MPI_File_close": 2,
    },
    "sent_bytes": {"MPI_Send": 3 * 80, "MPI_Isend": 4 * 20, "MPI_Ssend": 4 * 12},
    "received_bytes": {"MPI_Recv": 3 * 80, "MPI_Waitall": 4 * 20, "MPI_Wait": 4 * 12},
    "reduction_bytes": {"MPI_Allreduce": 8 * 16, "MPI_Bcast": 28, "MPI_Allgather": 2 * 8},
}  # fmt: skip


def check_counts(profile):
    assert {metric: profile.sums(metric) for metric in TRAFFIC} == TRAFFIC
    assert profile.whole["total"]["mpi_calls"]["sum"] == sum(TRAFFIC["count"].values())
    assert profile.sums("time") == profile.sums("mpi_time")
