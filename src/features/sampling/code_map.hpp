#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <string_view>

#include "features/sampling/process_memory.hpp"
#include "profile/stacks.hpp"

namespace flopwatch::impl::sampling {

// A binary as it is loaded, or a region of code that was generated at run time.
struct CodeObject {
  enum class Role : std::uint8_t { program, flopwatch, mpi, python_interpreter, cuda };

  // Of the start of its build-id, or else of its headers.
  struct Fingerprint {
    Address address = 0;
    std::size_t words = 0;
    std::uint64_t file_offset = 0;  // only of a build-id
    std::uint64_t hash = 0;         // of one word, that word

    std::uint64_t hash_in(ProcessMemory& memory) const;
  };

  bool is_generated() const { return binary.id.empty() && unwind_index == 0; }
  // Whether it has not been unloaded, perhaps with another in its place.
  bool is_still_loaded(ProcessMemory& memory) const {
    return fingerprint.hash_in(memory) == fingerprint.hash;
  }

  Binary binary;
  Role role = Role::program;
  Address begin = 0;  // of its code
  Address end = 0;
  Address bias = 0;  // from addresses in the file to those in memory
  Address unwind_index = 0;
  Fingerprint fingerprint{};
};

// Which code is where. It learns that from /proc, since the dynamic linker's list takes a lock that
// a fork would leave locked.
class CodeMap {
 public:
  // Safe in a signal handler, beside `update`. The object lasts as long as the map.
  const CodeObject* find(Address address) const;

  // `mappings` is the text of /proc/self/maps.
  void update(std::string_view mappings);
  bool has_loaded(CodeObject::Role role) const;

 private:
  static constexpr std::size_t max_objects = 4096;

  // Apart from the objects, so that a search touches little memory.
  struct Range {
    Address begin;
    Address end;
    const CodeObject* object;
    std::atomic<bool> is_mapped;
  };

  std::size_t position_of(std::string_view path, Address begin, Address end) const;
  void add(CodeObject object);

  std::deque<CodeObject> objects_;
  std::atomic<std::size_t> size_{0};
  std::array<Range, max_objects> ranges_{};
};

}  // namespace flopwatch::impl::sampling
