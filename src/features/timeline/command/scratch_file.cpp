#include "features/timeline/command/scratch_file.hpp"

#include <unistd.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "profile/printable.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {

ScratchFile::ScratchFile(std::filesystem::path folder) : folder_{std::move(folder)} {
  std::string name = folder_ / ".flopwatch-XXXXXX";
  descriptor_ = mkstemp(name.data());
  if (descriptor_ < 0) fail(last_error());
  unlink(name.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

std::uint64_t ScratchFile::append(std::span<const std::byte> bytes) {
  if (const auto error =
          write_all(descriptor_, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}))
    fail(error);
  return std::exchange(size_, size_ + bytes.size());
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  const ssize_t got = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (got != std::ssize(bytes)) fail(got < 0 ? last_error() : make_error_code(std::errc::io_error));
}

void ScratchFile::fail(std::error_code error) const {
  throw std::runtime_error{"cannot use a temporary file in " + quote(folder_.native()) + ": " +
                           error.message()};
}

}  // namespace flopwatch::impl
