#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "system/loaded_object.hpp"

namespace flopwatch::impl::sampling {

// Reads this process's memory through the kernel, which refuses a bad address where a pointer would
// fault. So nothing that a program does to its stacks, libraries or objects can crash the sampler.
// Safe in a signal handler, but not from several threads.
class ProcessMemory {
 public:
  // Copies all or nothing.
  using Source = bool (*)(Address from, std::span<std::byte> to);

  // A test may give another source than the process.
  explicit ProcessMemory(Source source = nullptr) : source_{source} { forget(); }

  // What was read is kept until this is called. Only then may another thread read.
  void forget() {
    starts_.fill(no_block);
    thread_ = 0;
  }

  bool copy(Address from, std::span<std::byte> to);
  template <class T>
  std::optional<T> read(Address from) {
    T value;
    return copy(from, std::as_writable_bytes(std::span{&value, 1})) ? std::optional{value}
                                                                    : std::nullopt;
  }
  // 0 if it cannot be read.
  Address word(Address from) { return read<Address>(from).value_or(0); }

 private:
  static constexpr std::size_t block_size = 2048;  // it divides a page
  static constexpr std::size_t blocks = 8;
  static constexpr Address no_block = 1;

  bool copy_from_process(Address from, std::span<std::byte> to);
  const std::byte* block_at(Address start);

  Source source_;
  long thread_ = 0;
  std::size_t latest_ = 0;
  std::array<Address, blocks> starts_{};
  std::array<std::array<std::byte, block_size>, blocks> contents_{};
};

}  // namespace flopwatch::impl::sampling
