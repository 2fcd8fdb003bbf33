// A sample as a signal handler leaves it: addresses, and no names yet.
#pragma once

#include <cstdint>
#include <span>

#include "features/sampling/code_map.hpp"
#include "ports/mpi_function.hpp"
#include "record/node.hpp"

namespace flopwatch::impl::sampling {

struct RawFrame {
  enum class Kind : std::uint8_t { native, python, gap };

  Kind kind = Kind::gap;
  std::uint32_t check = 0;             // tells Python's code objects at one address apart
  const CodeObject* object = nullptr;  // of a native frame
  // For a native frame, these are addresses in the object's file. For Python, they are that of the
  // code object and the number of the instruction.
  Address function = 0;
  Address address = 0;
};

inline constexpr std::size_t max_frames = 128;

// What was open when a sample was taken.
struct SampleContext {
  const Node* node = nullptr;
  Ticks entered = 0;                 // that node
  const MpiFunction* mpi = nullptr;  // if the thread was in one
  bool is_main_thread = true;
  Ticks now = 0;
};

struct Sample {
  SampleContext context;
  SampledTime time;
  std::span<const RawFrame> frames;  // innermost first
};

}  // namespace flopwatch::impl::sampling
