#include "system/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "system/environment.hpp"
#include "system/folder_entries.hpp"
#include "system/spool.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

namespace fs = std::filesystem;
using FileStatus = struct stat;

std::optional<FileStatus> status_of(const fs::path& path) {
  FileStatus status{};
  return stat(path.c_str(), &status) == 0 ? std::optional{status} : std::nullopt;
}

// Replacing the file behind standard output or error would lose what the program wrote there.
std::optional<int> standard_stream_behind(const FileStatus& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    FileStatus stream{};
    if (fstat(descriptor, &stream) != 0) continue;
    if (stream.st_dev == file.st_dev && stream.st_ino == file.st_ino) return descriptor;
  }
  return std::nullopt;
}

// A file server can report a full disk as late as fsync or close.
std::error_code write_and_close(int descriptor, const TextSource& text, bool sync) {
  std::error_code error;
  try {
    error = write_pieces(descriptor, text);
  } catch (...) {
    close_file(descriptor);
    throw;
  }
  if (sync && !error && with_descriptor(descriptor, fsync) != 0 && errno != EINVAL)
    error = last_error();
  if (close_file(descriptor) != 0 && !error) error = last_error();
  return error;
}

// O_NONBLOCK makes a named pipe that nobody reads an error, where it would be a hang.
std::error_code write_in_place(const fs::path& path, const TextSource& text, int flags) {
  const int file = open_file(path.c_str(), O_WRONLY | O_CREAT | O_NONBLOCK | flags);
  return file < 0 ? last_error() : write_and_close(file, text, false);
}

// A new file beside `path`, removed again unless it takes that one's place.
class Temporary {
 public:
  explicit Temporary(const fs::path& path) {
    static std::atomic<unsigned> made{0};
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    path_ = path.parent_path() / (".flopwatch-" + std::to_string(getpid()) + '-' +
                                  std::to_string(now) + '-' + std::to_string(made++));
    file_ = open_file(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL, spool::mode_for(path));
    if (file_ < 0) error_ = last_error();
  }
  ~Temporary() {
    if (file_ >= 0) close_file(file_);
    if (!error_) unlink(path_.c_str());
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;

  std::error_code error() const { return error_; }

  std::error_code replace(const fs::path& path, const TextSource& text) {
    if (const auto old = status_of(path))
      with_descriptor(file_, [&](int file) { return fchmod(file, old->st_mode & 0777); });
    if (const auto error = write_and_close(std::exchange(file_, -1), text, true)) return error;
    if (has_missed_deadline()) return spool::no_answer();  // the text has gone elsewhere by now
    return rename(path_.c_str(), path.c_str()) == 0 ? std::error_code{} : last_error();
  }

 private:
  fs::path path_;
  int file_;
  std::error_code error_;
};

std::error_code check_existing(const fs::path& path, const FileStatus& file) {
  if (S_ISDIR(file.st_mode)) return make_error_code(std::errc::is_a_directory);
  return access(path.c_str(), W_OK) == 0 ? std::error_code{} : last_error();
}

std::error_code try_writing(const char* path) {
  if (const auto existing = status_of(path)) {
    return standard_stream_behind(*existing) ? std::error_code{} : check_existing(path, *existing);
  }
  if (errno != ENOENT) return last_error();
  return Temporary{behind_links(path)}.error();
}

std::uint64_t version_now(const char* path) noexcept {
  FileStatus file{};
  if (stat(path, &file) != 0) return 0;
  const auto nanoseconds = static_cast<std::uint64_t>(file.st_mtim.tv_sec) * 1'000'000'000 +
                           static_cast<std::uint64_t>(file.st_mtim.tv_nsec);
  return (nanoseconds ^ file.st_ino << 32) | 1;
}

}  // namespace

std::error_code write_file(const fs::path& path, const TextSource& text, WriteMode mode) {
  const auto existing = status_of(path);
  if (existing) {
    if (const auto stream = standard_stream_behind(*existing)) return write_pieces(*stream, text);
    if (const auto error = check_existing(path, *existing)) return error;
  }
  if (mode == WriteMode::append) return write_in_place(path, text, O_APPEND);
  const bool may_write_in_place = existing && mode == WriteMode::replace;
  if (may_write_in_place && !S_ISREG(existing->st_mode)) return write_in_place(path, text, 0);

  const fs::path target = behind_links(path);
  Temporary temporary{target};
  if (may_write_in_place && temporary.error() == std::errc::permission_denied) {
    return write_in_place(path, text, O_TRUNC);
  }
  return temporary.error() ? temporary.error() : temporary.replace(target, text);
}

std::error_code write_pieces(int descriptor, const TextSource& text) {
  std::error_code error;
  text([&error, descriptor](std::string_view piece) {
    if (!error) error = write_all(descriptor, piece);
  });
  return error;
}

fs::path behind_links(fs::path path) {
  constexpr int max_links = 40;
  for (int links = 0; links < max_links; ++links) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

bool is_a_standard_stream(const fs::path& path) {
  const auto file = status_of(path);
  return file && standard_stream_behind(*file);
}

std::error_code make_own_folder(const fs::path& path) {
  const auto make = [](const char* folder) {
    if (mkdir(folder, spool::mode_for(folder, 0777)) == 0) return std::error_code{};
    if (errno != EEXIST) return last_error();
    return spool::is_another_users(folder) ? make_error_code(std::errc::permission_denied)
                                           : std::error_code{};
  };
  return spool::ask(path.c_str(), make).value_or(spool::no_answer());
}

bool remove_file(const char* path) noexcept {
  return spool::ask(path, [](const char* file) { return unlink(file); }) == 0;
}

void remove_empty_folder(const fs::path& path) {
  spool::ask(path.c_str(), [](const char* folder) { return rmdir(folder); });
}

std::vector<fs::path> spare_folders() {
  std::error_code none;
  std::vector<fs::path> folders{environment_variable("SLURM_SUBMIT_DIR"),
                                environment_variable("PBS_O_WORKDIR"), fs::current_path(none),
                                environment_variable("HOME"), fs::temp_directory_path(none)};
  std::erase_if(folders, [](const fs::path& folder) { return !folder.is_absolute(); });
  return folders;
}

fs::path absolute_path(const fs::path& path) {
  std::error_code error;
  fs::path absolute = fs::absolute(path, error);
  return error ? path : absolute;
}

fs::path numbered(const fs::path& path, int number) {
  return path.parent_path() /
         (path.stem().native() + '-' + std::to_string(number) + path.extension().native());
}

std::uint64_t file_version(const char* path) noexcept {
  return spool::ask(path, version_now).value_or(0);
}

bool was_written_after(const char* path, double seconds_since_1970) noexcept {
  const auto look = [=](const char* file) {
    FileStatus status{};
    return stat(file, &status) == 0 && static_cast<double>(status.st_mtim.tv_sec) +
                                               1e-9 * static_cast<double>(status.st_mtim.tv_nsec) >
                                           seconds_since_1970;
  };
  return spool::ask(path, look).value_or(false);
}

std::error_code check_writable(const fs::path& path) {
  return spool::ask(path.c_str(), try_writing).value_or(spool::no_answer());
}

std::string size_and_time(const char* path) {
  struct stat file {};
  if (stat(path, &file) != 0) return {};
  return std::to_string(file.st_size) + '@' + std::to_string(file.st_mtim.tv_sec) + '.' +
         std::to_string(file.st_mtim.tv_nsec);
}

std::vector<std::string> names_in_folder(const fs::path& folder, std::error_code& error) {
  const int opened = open_file(folder.c_str(), O_RDONLY | O_DIRECTORY);
  if (opened < 0) {
    error = last_error();
    return {};
  }
  const std::unique_ptr<const int, void (*)(const int*)> closing{
      &opened, [](const int* descriptor) { close_file(*descriptor); }};
  return names_in_folder(opened, error);
}

std::vector<std::string> names_in_folder(int descriptor, std::error_code& error) {
  std::vector<std::string> names;
  std::array<char, 1 << 13> entries;
  for (bool is_first = true;; is_first = false) {
    const long size = with_descriptor(descriptor, [&](int folder) {
      if (is_first) lseek(folder, 0, SEEK_SET);
      return syscall(SYS_getdents64, folder, entries.data(), entries.size());
    });
    error = size < 0 ? last_error() : std::error_code{};
    if (size <= 0) return names;
    for_each_name({entries.data(), static_cast<std::size_t>(size)},
                  [&](std::string_view name) { names.emplace_back(name); });
  }
}

}  // namespace flopwatch::impl
