// An error handler of flopwatch's would show in MPI_Comm_get_errhandler, and change MPI's message.
// So this listens to what MPI writes to the launcher.
#include "adapters/mpi/fatal_errors.hpp"

#include <mpi.h>
#include <unistd.h>

#include <charconv>
#include <exception>
#include <string_view>

#include "adapters/mpi/host.hpp"
#include "system/environment.hpp"
#include "system/loaded_object.hpp"

namespace flopwatch::impl::mpi {
namespace {

constinit int launchers_socket = -1;

ssize_t listen_and_write(int descriptor, const void* data, std::size_t size) {
  constexpr std::string_view request = "cmd=abort exitcode=";
  const std::string_view line{static_cast<const char*>(data), size};
  if (descriptor == launchers_socket && line.starts_with(request)) {
    int code = 1;
    std::from_chars(line.data() + request.size(), line.data() + line.size(), code);
    note_abort(code);
  }
  return write(descriptor, data, size);
}

}  // namespace

void watch_for_fatal_errors() noexcept {
  launchers_socket = number_in_variable("PMI_FD").value_or(-1);
  const auto library = LoadedObject::holding(address_in(PMPI_Query_thread));
  if (launchers_socket < 0 || !library) return;
  try {
    for (const auto& reference : library->references([](auto name) { return name == "write"; }))
      library->store(*reference.slot, address_in(listen_and_write));
  } catch (const std::exception&) {
    host->ran_out_of_memory();
  }
}

}  // namespace flopwatch::impl::mpi
