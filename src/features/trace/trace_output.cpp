#include "features/trace/trace_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "profile/printable.hpp"
#include "system/files.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

class LineOutput {
 public:
  // Takes over the descriptor, unless it is a standard stream's. With a path, the file is opened
  // again if the program closes the descriptor.
  explicit LineOutput(int descriptor, std::filesystem::path path = {})
      : descriptor_{descriptor},
        identity_{identity_of(descriptor)},
        path_{std::move(path)},
        needs_care_{can_raise_signals(descriptor)} {}
  ~LineOutput() {
    if (descriptor_ > STDERR_FILENO && is_ours()) close(descriptor_);
  }
  LineOutput(const LineOutput&) = delete;
  LineOutput& operator=(const LineOutput&) = delete;

  void write(std::string_view line, double seconds) {
    if (failed_) return;
    if (may_have_been_reused(seconds) && !is_ours()) open_again();
    std::error_code error = write_once(line);
    if (error == std::errc::bad_file_descriptor && descriptor_ > STDERR_FILENO) {
      open_again();
      error = write_once(line);
    }
    if (error && !failed_.exchange(true)) warn("the trace ends here: ", error.message());
  }

 private:
  bool is_ours() const { return identity_of(descriptor_) == identity_; }

  // To come to a high descriptor, the program has to open hundreds of files, which takes time.
  bool may_have_been_reused(double seconds) {
    if (descriptor_ < first_lasting_descriptor) return descriptor_ > STDERR_FILENO;
    if (seconds < next_check_.load(std::memory_order_relaxed)) return false;
    next_check_.store(seconds + 100e-6, std::memory_order_relaxed);
    return true;
  }

  std::error_code write_once(std::string_view line) {
    return needs_care_ ? write_in_turn(line) : write_unshielded(descriptor_, line);
  }

  void open_again() {
    const std::lock_guard lock{mutex_};
    if (!is_ours()) descriptor_ = open_file(path_.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK);
  }

  // A pipe may take a long line in parts.
  std::error_code write_in_turn(std::string_view line) {
    const std::lock_guard lock{mutex_};
    return write_all(descriptor_, line);
  }

  std::atomic<int> descriptor_;
  std::optional<FileIdentity> identity_;
  std::filesystem::path path_;
  bool needs_care_;
  std::atomic<double> next_check_{0};
  std::atomic<bool> failed_{false};
  std::mutex mutex_;
};

Trace::Write lines_to(int descriptor, const std::filesystem::path& path = {}) {
  return [output = std::make_shared<LineOutput>(descriptor, path)](
             std::string_view line, double seconds) { output->write(line, seconds); };
}

}  // namespace

Trace::Write trace_to_file(const std::string& file, const std::string& suffix, Problems& problems) {
  if (file.empty() || file == "stdout") return lines_to(STDOUT_FILENO);
  if (file == "stderr") return lines_to(STDERR_FILENO);
  const std::string path =
      file.starts_with("/dev/") && !file.starts_with("/dev/shm/") ? file : file + suffix;
  const int descriptor =
      open_file(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NONBLOCK);
  if (descriptor >= 0) return lines_to(descriptor, absolute_path(path));
  const std::string why = last_error().message();
  problems.push_back("cannot write the trace to " + quote(path) + ": " + why +
                     "; it goes to standard output");
  return lines_to(STDOUT_FILENO);
}

Trace::Write trace_to_descriptor(int descriptor) {
  if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) return lines_to(descriptor);
  const int copy = lasting_copy_of(descriptor);
  return copy >= 0 ? lines_to(copy) : nullptr;
}

}  // namespace flopwatch::impl
