/* Each rank writes its values into a common file one by one. */
#include "common.h"

enum { VALUES = 2000 };

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void write_field(MPI_File file) {
  const double value = rank;
  for (MPI_Offset i = 0; i < VALUES; ++i)
    MPI_File_write_at(file, 8 * (i * ranks + rank), &value, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  start(argc, argv);
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "field.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                &file);
  for (int step = 0; step < 100; ++step) {
    relax_cells(4000);
    write_field(file);
  }
  MPI_File_close(&file);
  return MPI_Finalize();
}
