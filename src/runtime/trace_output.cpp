#include "runtime/trace_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "profile/printable.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

class LineOutput {
 public:
  // Takes over the descriptor, unless it is a standard stream's.
  explicit LineOutput(int descriptor)
      : descriptor_{descriptor}, needs_care_{can_raise_signals(descriptor)} {}
  ~LineOutput() {
    if (descriptor_ > STDERR_FILENO) close(descriptor_);
  }
  LineOutput(const LineOutput&) = delete;
  LineOutput& operator=(const LineOutput&) = delete;

  void write(std::string_view line) {
    if (failed_) return;
    const std::error_code error =
        needs_care_ ? write_in_turn(line) : write_unshielded(descriptor_, line);
    if (error && !failed_.exchange(true)) warn("the trace ends here: ", error.message());
  }

 private:
  // A pipe may take a long line in parts.
  std::error_code write_in_turn(std::string_view line) {
    const std::lock_guard lock{mutex_};
    return write_all(descriptor_, line);
  }

  int descriptor_;
  bool needs_care_;
  std::atomic<bool> failed_{false};
  std::mutex mutex_;
};

Trace::Write lines_to(int descriptor) {
  return [output = std::make_shared<LineOutput>(descriptor)](std::string_view line) {
    output->write(line);
  };
}

}  // namespace

Trace::Write trace_to_file(const std::string& file, const std::string& suffix, Problems& problems) {
  if (file.empty() || file == "stdout") return lines_to(STDOUT_FILENO);
  if (file == "stderr") return lines_to(STDERR_FILENO);
  const std::string path =
      file.starts_with("/dev/") && !file.starts_with("/dev/shm/") ? file : file + suffix;
  const int descriptor =
      open_file(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NONBLOCK);
  if (descriptor >= 0) return lines_to(descriptor);
  const std::string why = last_error().message();
  problems.push_back("cannot write the trace to " + quote(path) + ": " + why +
                     "; it goes to standard output");
  return lines_to(STDOUT_FILENO);
}

Trace::Write trace_to_descriptor(int descriptor) {
  if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) return lines_to(descriptor);
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  return copy >= 0 ? lines_to(copy) : nullptr;
}

}  // namespace flopwatch::impl
