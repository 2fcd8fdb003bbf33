#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "profile/stacks.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace flopwatch::impl::cli {

struct SourceFrame {
  std::string function;  // these may be empty
  std::string file;
  std::int32_t line = 0;
  std::int32_t first_line = 0;  // of the function, if that is in the same file
};

// A binary's DWARF and symbols, in its own file or in one that its distribution keeps apart.
class DebugInfo {
 public:
  explicit DebugInfo(const Binary& binary);

  // The function at an address of the file, and then those that were inlined there. Empty if
  // nothing is known, or flopwatch was built without libdw.
  std::vector<SourceFrame> frames_at(std::int64_t address) const;

 private:
  std::shared_ptr<Dwfl> session_;
  [[maybe_unused]] Dwfl_Module* module_ = nullptr;
};

}  // namespace flopwatch::impl::cli
