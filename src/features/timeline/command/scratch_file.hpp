#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

namespace flopwatch::impl {

// A file with no name, which is gone however the process ends. Failures throw std::runtime_error.
class ScratchFile {
 public:
  explicit ScratchFile(std::filesystem::path folder);
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  // Returns where they are.
  std::uint64_t append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  [[noreturn]] void fail(std::error_code error) const;

  std::filesystem::path folder_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace flopwatch::impl
