#include "features/sampling/symbols.hpp"

#include "features/sampling/machine_code.hpp"
#include "system/elf_file.hpp"
#include "system/files.hpp"

namespace flopwatch::impl::sampling {

// The program's own file can still be opened after it has been replaced.
std::vector<std::string> symbols_at(const CodeObject& object, std::span<const Address> addresses) {
  if (!object.binary.path.starts_with('/')) return std::vector<std::string>(addresses.size());
  for (const char* path : {object.binary.path.c_str(), "/proc/self/exe"}) {
    ElfFile file{path};
    const bool has_build_id = object.fingerprint.file_offset != 0;
    if (has_build_id ? file.read<std::uint64_t>(object.fingerprint.file_offset, 1) !=
                           std::vector{object.fingerprint.hash}
                     : size_and_time(path) != object.binary.id)
      continue;
    return file.symbols_at(addresses);
  }
  return std::vector<std::string>(addresses.size());
}

bool is_unoptimised(const CodeObject& object, Address function) {
  std::array<std::uint8_t, 512> code{};
  const Address start = object.bias + function;
  const std::span own = std::span{code}.first(std::min<Address>(code.size(), object.end - start));
  return ProcessMemory{}.copy(start, std::as_writable_bytes(own)) && looks_unoptimised(own);
}

}  // namespace flopwatch::impl::sampling
