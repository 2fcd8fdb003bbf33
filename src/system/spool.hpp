// A spool is a folder that many jobs and users save their profiles into. A run's files there are
// private. The job itself may not need that file server, so every call to it has a deadline.
#pragma once

#include <sys/types.h>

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

// Whether it is one of this run's files in the spool.
bool holds(std::string_view path) noexcept;
// True of a signal handler, which cannot start a thread, and of a helper, which no one waits for.
bool blocks_signals() noexcept;

// Returns `call(path)`, or nothing if the spool does not answer. It then waits for no more answers
// until that one has come. `call` must own what it uses, and may be safe in a signal handler.
template <class Call>
auto ask(const char* path, Call call, std::chrono::seconds limit = time_to_answer)
    -> std::optional<decltype(call(path))> {
  if (!holds(path) || has_deadline()) return call(path);
  if (is_work_overdue()) return std::nullopt;
  if (blocks_signals()) return call(path);
  try {
    return within(limit, [call, copy = std::string{path}] { return call(copy.c_str()); });
  } catch (const std::bad_alloc&) {
    return call(path);
  }
}

// Returns `call(text)`, which writes `file`, or nothing as above. It has its own full time, also in
// a spare folder, which may be on the same server.
template <class Call>
auto write(const std::filesystem::path& file, const TextSource& text, Call call)
    -> std::optional<decltype(call(text))> {
  if (!is_private(file)) return call(text);
  if (FileThread::current() != nullptr)
    return ask(file.c_str(), [&](const char* /*path*/) { return call(text); });
  std::string copy;
  text([&copy](std::string_view piece) { copy += piece; });
  return within(time_to_write, [call, copy = std::move(copy)] { return call(in_one_piece(copy)); });
}

}  // namespace flopwatch::impl::spool
