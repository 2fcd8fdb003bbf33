#include <string_view>

#include "mpi_test.hpp"

// With the argument "multiple", MPI runs under MPI_THREAD_MULTIPLE.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const bool multiple = argc > 1 && std::string_view{argv[1]} == "multiple";
  int provided = 0;
  MPI_Init_thread(&argc, &argv, multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  flopwatch::summary_start();
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
