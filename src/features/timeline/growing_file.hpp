#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "system/descriptors.hpp"

namespace flopwatch::impl {

// A new file that a helper thread keeps adding to, inside a program that knows nothing of it.
// Without a file thread, the program may close the descriptor and get the number back for a file of
// its own, so it is checked before each use. The disk's last bytes are left to the program.
class GrowingFile {
 public:
  GrowingFile() = default;
  ~GrowingFile() { close(); }
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;

  // Empty until it has been created.
  const std::filesystem::path& path() const { return path_; }

  // Creates it there, or moves it there.
  std::error_code place_at(const std::filesystem::path& path);
  // Opens it again if need be.
  std::error_code append(std::string_view first, std::string_view second = {});
  // A file server may tell of a failed write only now.
  std::error_code close();
  void remove();

 private:
  bool is_ours(int descriptor) const { return identity_ && identity_of(descriptor) == identity_; }
  std::error_code take_room(int file, std::size_t bytes);

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::optional<FileIdentity> identity_;
  std::uint64_t room_ = 0;  // what may be written before the disk is asked again
};

}  // namespace flopwatch::impl
