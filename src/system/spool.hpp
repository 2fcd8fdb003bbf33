// A spool is a folder that many jobs and users save their profiles into. A run's files there are
// private. The job itself may not need that file server, so calls to it have a deadline, and a
// plain program makes none until it has something to report.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <new>
#include <string>
#include <system_error>

#include "profile/text_sink.hpp"
#include "system/deadline.hpp"
#include "system/file_thread.hpp"

namespace flopwatch::impl::spool {

inline constexpr std::chrono::seconds time_to_answer{1};
inline constexpr std::chrono::seconds time_to_write{10};

// Takes the profile's name from the environment, if `flopwatch run` has put it in a spool. Until
// then no file is private, and no call has a deadline.
void adopt();

// Whether its name starts like the profile's, in any folder, or it is of the snapshots.
bool is_private(const std::filesystem::path& path);
// For a new file or folder there, before the umask.
mode_t mode_for(const std::filesystem::path& path, mode_t usual = 0666);
// For a path that is private: whether another user has put something there, in a folder that others
// may write to. It could be a link or a pipe that leads to that user.
bool is_another_users(const std::filesystem::path& path);

// The error of a call that was given up.
std::error_code no_answer();

// Whether it is one of this run's files in the spool. None of them is a device.
bool holds(std::string_view path) noexcept;

// While one exists, this thread may be in a signal handler. It is for a process that is ending.
class SignalSafeCalls {
 public:
  SignalSafeCalls() noexcept { ++count_; }
  ~SignalSafeCalls() { --count_; }
  SignalSafeCalls(const SignalSafeCalls&) = delete;
  SignalSafeCalls& operator=(const SignalSafeCalls&) = delete;

  static bool are_needed() noexcept { return count_ > 0; }

 private:
  static inline constinit thread_local int count_ = 0;
};

// Returns `call(path)`, or nothing if the spool does not answer, or still owes an earlier answer.
// `call` must own what it uses.
template <class Call>
auto ask(const char* path, Call call) -> std::optional<decltype(call(path))> {
  if (!holds(path) || has_deadline()) return call(path);
  if (is_work_overdue()) return std::nullopt;
  if (SignalSafeCalls::are_needed()) {
    std::optional<decltype(call(path))> answer;
    child_ends_within(time_to_answer, [&] { answer = call(path); });
    return answer;
  }
  try {
    return within(time_to_answer, [call, copy = std::string{path}] { return call(copy.c_str()); });
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }
}

// Returns `call(text)`, which writes `file`, or nothing if it is given up. It has its own full
// time, also in a spare folder, which may be on the same server.
template <class Call>
auto write(const std::filesystem::path& file, const TextSource& text, const Call& call)
    -> std::optional<decltype(call(text))> {
  if (!is_private(file)) return call(text);
  // A helper must keep to its own descriptors, and the wait for it has a deadline already.
  if (FileThread::current() != nullptr) {
    const bool answers =
        ask(file.c_str(), [](const char* path) { return access(path, F_OK); }).has_value();
    return answers ? std::optional{call(text)} : std::nullopt;
  }
  std::string copy;
  text([&copy](std::string_view piece) { copy += piece; });
  return within(time_to_write, [call, copy = std::move(copy)] { return call(in_one_piece(copy)); });
}

}  // namespace flopwatch::impl::spool
