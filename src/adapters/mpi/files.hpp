// The rules of calls.def for MPI's calls on files.
#pragma once

#include <mpi.h>

#include "adapters/mpi/host.hpp"
#include "adapters/mpi/sizes.hpp"

#if FLOPWATCH_MPI_HAS_FILES
namespace flopwatch::impl::mpi {

inline bool counts_files() { return (gate::get() & gate::files) != 0; }

void count_file_call(MPI_File file, const FileCall& call) noexcept;

// A call that has failed takes its time, but is no read or write.
struct UsingFile {
  MPI_File file{};
  FileCall::Kind kind = FileCall::Kind::other;
  MPI_Count count = 0;
  MPI_Datatype type{};

  void operator()(int result) const {
    if (!counts_files()) return;
    count_file_call(file, result == MPI_SUCCESS
                              ? FileCall{kind, static_cast<std::uint64_t>(size_of(count, type))}
                              : FileCall{FileCall::Kind::other});
  }
};

// An independent, blocking read, which may come to the end of the file. Lends a status if the
// caller ignores it.
class ReadingFile {
 public:
  ReadingFile(MPI_File file, MPI_Status*& status) : file_{file} {
    if (status == MPI_STATUS_IGNORE) status = &lent_;
    status_ = status;
  }
  ReadingFile(const ReadingFile&) = delete;

  void operator()(int result) const {
    if (result != MPI_SUCCESS || !counts_files()) return UsingFile{file_}(result);
    count_file_call(file_,
                    {FileCall::Kind::read, static_cast<std::uint64_t>(size_received(*status_))});
  }

 private:
  MPI_File file_;
  MPI_Status lent_{};
  const MPI_Status* status_;
};

struct OpeningFile {
  const char* name;
  const MPI_File* file;

  void operator()(int result) const noexcept;
};

// Afterwards the handle may already be another thread's, but then only this call's name is wrong.
inline UsingFile closing_file(const MPI_File* file) {
  return {file != nullptr ? *file : MPI_File{}};
}

}  // namespace flopwatch::impl::mpi
#endif
