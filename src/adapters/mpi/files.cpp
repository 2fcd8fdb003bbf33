#include "adapters/mpi/files.hpp"

#include <filesystem>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <unordered_map>

#if FLOPWATCH_MPI_HAS_FILES
namespace flopwatch::impl::mpi {
namespace {

using FilePath = std::shared_ptr<const std::string>;

// A closed file stays until its handle is used again, or there are too many.
class FilePaths {
 public:
  void set(MPI_File file, const char* name) {
    constexpr std::size_t most = 1 << 14;
    std::error_code ignored;
    auto path = std::make_shared<const std::string>(
        std::filesystem::absolute(name, ignored).lexically_normal().native());
    const std::lock_guard lock{mutex_};
    if (paths_.size() == most) paths_.clear();
    paths_[file] = std::move(path);
  }

  FilePath find(MPI_File file) {
    const std::lock_guard lock{mutex_};
    const auto found = paths_.find(file);
    return found != paths_.end() ? found->second : nullptr;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<MPI_File, FilePath> paths_;
};

}  // namespace

void count_file_call(MPI_File file, const FileCall& call) noexcept {
  const FilePath path = lasting<FilePaths>().find(file);
  host->used_file(call, path ? *path : std::string_view{});
}

void OpeningFile::operator()(int result) const noexcept {
  if (!counts_files()) return;
  if (result != MPI_SUCCESS) return host->used_file({FileCall::Kind::open}, {});
  try {
    lasting<FilePaths>().set(*file, name);
  } catch (const std::bad_alloc&) {
    host->ran_out_of_memory();
  }
  count_file_call(*file, {FileCall::Kind::open});
}

}  // namespace flopwatch::impl::mpi
#endif
