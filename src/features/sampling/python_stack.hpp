// Reading the interpreter's own frames out of CPython's memory, with no call into it and no lock.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>

#include "features/sampling/sample.hpp"

namespace flopwatch::impl::sampling {

struct PythonFrame {
  RawFrame frame;
  Address anchor;  // on the thread's stack, in the native frame of the interpreter that runs it
};

struct PythonCode {
  std::string name;
  std::string file;
  std::int32_t first_line = 0;
  std::string locations;  // its co_linetable

  // 0 if it has none.
  std::int32_t line_at(Address instruction) const;
};

class PythonInterpreter {
 public:
  // Nothing if the process has none.
  static std::optional<PythonInterpreter> find();

  // Only then does it give frames.
  bool is_supported() const { return layout_ != nullptr; }

  // Innermost first. Returns those that were filled. Safe in a signal handler.
  std::span<PythonFrame> read_frames(ProcessMemory& memory, pid_t thread,
                                     std::span<PythonFrame> frames) const;
  // Nothing if the code object has been freed meanwhile.
  std::optional<PythonCode> read_code(const RawFrame& frame) const;

  struct Layout;

 private:
  Address state_of(ProcessMemory& memory, pid_t thread) const;
  std::optional<std::uint32_t> check_of(ProcessMemory& memory, Address code) const;
  std::string read_string(ProcessMemory& memory, Address string) const;

  const Layout* layout_ = nullptr;
  Address first_interpreter_ = 0;  // where the runtime keeps it
  Address first_thread_ = 0;       // an offset in that
  Address code_type_ = 0;
};

}  // namespace flopwatch::impl::sampling
