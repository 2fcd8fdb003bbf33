#include "adapters/loading/mpi_layer.hpp"

#include <stdexcept>

namespace flopwatch::impl {
namespace {

std::string chosen_abi(const Library& mpi, std::string_view choice) {
  std::string found = abi_of(mpi);
  if (choice == "auto" || choice == found) return found;
  if (found == "other") return std::string{choice};
  throw std::runtime_error{"MPI calls are not counted: --mpi says " + std::string{choice} +
                           ", but the program's MPI is " + found + " (" + mpi.path() + ')'};
}

}  // namespace

// The standard fixes the name of its library. Each other family's mpi.h names one of these symbols,
// so its members cannot do without.
std::string abi_of(const Library& mpi) {
  const auto definer = LoadedObject::holding(address_in(mpi.function<void()>("PMPI_Query_thread")));
  if (definer && std::string_view{definer->path()}.find("/libmpi_abi.") != std::string_view::npos)
    return "standard";
  if (mpi.has("ompi_mpi_comm_world")) return "openmpi";
  return mpi.has("MPIR_Dup_fn") ? "mpich" : "other";
}

Library load_mpi_layer(const Library& mpi, std::string_view choice) {
  const std::string abi = chosen_abi(mpi, choice);
  if (abi == "other" && choice == "auto")
    throw std::runtime_error{"MPI calls are not counted: " + mpi.path() +
                             " is of no known family. With 'flopwatch run', name the one that it "
                             "is compatible with in --mpi, or build flopwatch with it and give "
                             "--mpi other"};
  try {
    return mpi.open_ours("libflopwatch_mpi_" + abi + ".so." FLOPWATCH_SOVERSION);
  } catch (const std::runtime_error& why) {
    throw std::runtime_error{"MPI calls are not counted: the program's MPI is " + abi + " (" +
                             mpi.path() + "), and no layer fits it: " + why.what() +
                             ". Build flopwatch with -DMPI_HOME=<where that MPI is installed>, "
                             "and install it into the same prefix"};
  }
}

}  // namespace flopwatch::impl
