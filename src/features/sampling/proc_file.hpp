#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/descriptors.hpp"

namespace flopwatch::impl::sampling {

// A file or folder in /proc that is read again and again. It stays open, which spares the sampler
// a change to its file thread for each reading. If the program closes it, it is opened anew.
class ProcFile {
 public:
  explicit ProcFile(std::string path) : path_{std::move(path)} { descriptor(); }
  ~ProcFile() { close(); }
  ProcFile(const ProcFile&) = delete;
  ProcFile& operator=(const ProcFile&) = delete;

  // These are empty if it cannot be read.
  std::string text();
  std::vector<int> numbered_entries();

  void close() noexcept;

 private:
  bool is_open() const noexcept { return identity_ && identity_of(descriptor_) == identity_; }
  int descriptor();

  std::string path_;
  int descriptor_ = -1;
  std::optional<FileIdentity> identity_;
};

}  // namespace flopwatch::impl::sampling
