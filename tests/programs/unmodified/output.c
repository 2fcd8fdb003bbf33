/* A job that writes its results: "serial" on rank 0, in small pieces, or else with MPI-IO. */
#include <fcntl.h>
#include <mpi.h>
#include <string.h>
#include <unistd.h>

enum { PIECES = 100000, BLOCK = 1000000 };
static char bytes[BLOCK];

static void write_with_mpi(MPI_Offset rank) {
  MPI_File file;
  MPI_Request request;
  MPI_File_open(MPI_COMM_WORLD, "out", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  for (MPI_Offset i = 0; i < PIECES; ++i)
    MPI_File_write_at(file, 8 * (2 * i + rank), bytes, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_write_at_all(file, rank * BLOCK, bytes, BLOCK, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_iwrite_at(file, rank * BLOCK, bytes, 500, MPI_BYTE, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_read_at(file, 2 * BLOCK - 30, bytes, 1000, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

static void write_in_small_pieces(void) {
  const int file = open("out", O_WRONLY | O_CREAT, 0600);
  for (int i = 0; i < 4 * PIECES && write(file, bytes, 8) == 8;) ++i;
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc < 2 || strcmp(argv[1], "serial") != 0) {
    write_with_mpi(rank);
  } else if (rank == 0) {
    write_in_small_pieces();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
