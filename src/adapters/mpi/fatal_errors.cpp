// An error handler of flopwatch's would show in MPI_Comm_get_errhandler, and change MPI's message.
// So this listens to what MPI tells the launcher, through a library or directly.
#include "adapters/mpi/fatal_errors.hpp"

#include <mpi.h>
#include <unistd.h>

#include <charconv>
#include <exception>
#include <string_view>

#include "adapters/mpi/host.hpp"
#include "system/diversion.hpp"
#include "system/environment.hpp"

namespace flopwatch::impl::mpi {
namespace {

constinit int launchers_socket = -1;

// PMI 2 sends the length of a request in its first six bytes, and no exit code.
ssize_t listen_and_write(int descriptor, const void* data, std::size_t size) {
  constexpr std::string_view request = "cmd=abort exitcode=";
  const std::string_view line{static_cast<const char*>(data), size};
  if (descriptor == launchers_socket && line.starts_with(request)) {
    int code = 1;
    std::from_chars(line.data() + request.size(), line.data() + line.size(), code);
    note_abort(code);
  } else if (descriptor == launchers_socket && size > 6 &&
             line.substr(6).starts_with("cmd=abort;")) {
    note_abort(1);
  }
  return write(descriptor, data, size);
}

void listen_to_socket() {
  launchers_socket = number_in_variable("PMI_FD").value_or(-1);
  const auto library = LoadedObject::holding(address_in(PMPI_Query_thread));
  if (launchers_socket < 0 || !library) return;
  for (const auto& reference :
       library->references([](std::string_view name) { return name == "write"; }))
    library->store({{reference.slot, address_in(listen_and_write)}});
}

int (*real_pmi_abort)(int, const char*) = nullptr;
int (*real_pmi2_abort)(int, const char*) = nullptr;
int (*real_pmix_abort)(int, const char*, void*, std::size_t) = nullptr;

int pmi_abort(int code, const char* message) {
  note_abort(code);
  return real_pmi_abort(code, message);
}

int pmi2_abort(int of_whole_job, const char* message) {
  note_abort(1);
  return real_pmi2_abort(of_whole_job, message);
}

int pmix_abort(int code, const char* message, void* processes, std::size_t count) {
  if (processes == nullptr) note_abort(code);  // otherwise it may be meant for others
  return real_pmix_abort(code, message, processes, count);
}

void listen_to_libraries() {
  Diversion diversion;
  real_pmi_abort = diversion.add("PMI_Abort", pmi_abort);
  real_pmi2_abort = diversion.add("PMI2_Abort", pmi2_abort);
  real_pmix_abort = diversion.add("PMIx_Abort", pmix_abort);
  diversion.apply();
}

}  // namespace

void watch_for_fatal_errors() noexcept {
  try {
    listen_to_socket();
    listen_to_libraries();
  } catch (const std::exception&) {
    host->ran_out_of_memory();
  }
}

}  // namespace flopwatch::impl::mpi
