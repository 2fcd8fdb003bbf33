#pragma once

#include <sys/types.h>

#include <array>
#include <span>
#include <utility>

#include "features/sampling/python_stack.hpp"
#include "features/sampling/sample.hpp"
#include "features/sampling/unwind_table.hpp"

namespace flopwatch::impl::sampling {

// Walks the stacks of one thread. Safe in a signal handler, where it keeps its buffers off the
// stack, which may be a small one.
class Unwinder {
 public:
  // `python` may be null.
  Unwinder(const CodeMap& code, const PythonInterpreter* python) : code_{code}, python_{python} {}

  // Returns the frames that were filled, innermost first. Python's take the place of the
  // interpreter's. A function that calls itself counts once, and a gap stands where the walk
  // failed.
  std::span<RawFrame> unwind(const Registers& start, pid_t thread, std::span<RawFrame> frames);

  // Whether a walk has met code that the map does not know, since this was last asked.
  bool has_met_new_code() { return std::exchange(has_met_new_code_, false); }

 private:
  enum class Step : std::uint8_t { taken, at_outermost, failed };

  struct CachedRow {
    const CodeObject* object = nullptr;
    UnwindRow row;
  };

  const CodeObject* object_at(Address pc);
  const UnwindRow* row_at(const CodeObject& object, Address pc);
  Step step(const UnwindRow& row, const CodeObject& object);
  Address value_by(const ValueRule& rule, Address frame_address);
  Address search_for_frame_of(Address function, const CodeObject& object);

  const CodeMap& code_;
  const PythonInterpreter* python_;
  bool has_met_new_code_ = false;
  Registers registers_;
  ProcessMemory memory_;
  std::array<const CodeObject*, 8> checked_{};  // in this walk, the latest first
  std::array<CachedRow, 1024> rows_{};
  std::array<PythonFrame, max_frames / 2> python_frames_{};
};

}  // namespace flopwatch::impl::sampling
