// A thread that uses files for a helper thread, with a table of descriptors of its own.
//
// A helper runs at any moment. In the program's table, each file that it opened would take the
// number that the program expects next, and the program could close it. The helper itself stays in
// that table, as the standard streams are there, and the files of tools that hook its allocations.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <system_error>

#include "system/futex_event.hpp"

namespace flopwatch::impl {

class FileThread {
 public:
  FileThread() = default;
  // Waits until the thread has no more use for it.
  ~FileThread();
  FileThread(const FileThread&) = delete;
  FileThread& operator=(const FileThread&) = delete;

  // The thread inherits the signal mask.
  std::error_code start() noexcept;
  // It is the calling thread's from now on, if the system has given it a table.
  void adopt() noexcept;

  // That of the calling helper, if any. On a file thread, it is that one.
  static FileThread* current() noexcept;
  pid_t id() const noexcept { return id_; }

  // Runs `call` there, and brings back errno. It must not throw, allocate or use a standard stream.
  template <class Call>
  void run(Call call) noexcept {
    run([](void* it) { (*static_cast<Call*>(it))(); }, &call);
  }

 private:
  using Function = void (*)(void*);

  void run(Function function, void* argument) noexcept;
  void serve() noexcept;

  bool has_started_ = false;
  FutexEvent asked_;
  FutexEvent answered_;
  // The two events hand these from one thread to the other.
  pid_t id_ = 0;  // 0 without a table
  Function function_ = nullptr;
  void* argument_ = nullptr;
  int error_ = 0;
};

// Runs `call` on the calling helper's file thread, or here if there is none. A change of threads
// can take milliseconds on a busy core, so this is also the way to make several calls with one.
template <class Call>
auto on_file_thread(Call call) noexcept {
  FileThread* const thread = FileThread::current();
  if (thread == nullptr) return call();
  decltype(call()) result{};
  thread->run([&] { result = call(); });
  return result;
}

}  // namespace flopwatch::impl
