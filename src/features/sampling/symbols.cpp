#include "features/sampling/symbols.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "system/descriptors.hpp"
#include "system/files.hpp"

namespace flopwatch::impl::sampling {
namespace {

// It is read and not mapped, since a mapping faults if the file is rebuilt meanwhile.
class ElfFile {
 public:
  explicit ElfFile(const char* path) : file_{open_file(path, O_RDONLY | O_NONBLOCK)} {}
  ~ElfFile() { close(file_); }
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  // There may be fewer.
  template <class T>
  std::vector<T> read(std::uint64_t offset, std::size_t count) const {
    std::vector<T> items(count);
    const ssize_t size = pread(file_, items.data(), count * sizeof(T), static_cast<off_t>(offset));
    items.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)) / sizeof(T));
    return items;
  }

  std::string text_at(std::uint64_t offset) const {
    for (std::size_t size = 256;; size *= 16) {
      const std::vector<char> letters = read<char>(offset, size);
      const auto end = std::ranges::find(letters, '\0');
      if (end != letters.end() || letters.size() < size || size > 4096)
        return {letters.begin(), end};
    }
  }

  std::vector<Elf64_Shdr> sections() const {
    const auto header = read<Elf64_Ehdr>(0, 1);
    return header.empty() ? std::vector<Elf64_Shdr>{}
                          : read<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum);
  }

 private:
  int file_;
};

// Of several names for one function, the public one is the plainest.
bool is_plainer(const std::string& a, const std::string& b) {
  return std::pair{a.find_first_not_of('_'), a.size()} <
         std::pair{b.find_first_not_of('_'), b.size()};
}

void name_from(const ElfFile& file, std::span<const Address> addresses,
               std::vector<std::string>& names) {
  constexpr std::size_t batch = 4096;
  const std::vector<Elf64_Shdr> sections = file.sections();
  auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections.end())
    table = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return;

  const std::size_t count = table->sh_size / sizeof(Elf64_Sym);
  for (std::size_t first = 0; first < count; first += batch) {
    const auto symbols = file.read<Elf64_Sym>(table->sh_offset + first * sizeof(Elf64_Sym),
                                              std::min(batch, count - first));
    if (symbols.empty()) return;
    for (const Elf64_Sym& symbol : symbols) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      const Address end = symbol.st_value + std::max<Address>(symbol.st_size, 1);
      for (auto at = std::ranges::lower_bound(addresses, symbol.st_value);
           at != addresses.end() && *at < end; ++at) {
        std::string& best = names[static_cast<std::size_t>(at - addresses.begin())];
        std::string name = file.text_at(sections[table->sh_link].sh_offset + symbol.st_name);
        if (is_plainer(name, best)) best = std::move(name);
      }
    }
  }
}

}  // namespace

// The program's own file can still be opened after it has been replaced.
std::vector<std::string> symbols_at(const CodeObject& object, std::span<const Address> addresses) {
  std::vector<std::string> names(addresses.size());
  if (!object.binary.path.starts_with('/')) return names;
  for (const char* path : {object.binary.path.c_str(), "/proc/self/exe"}) {
    const ElfFile file{path};
    const bool has_build_id = object.fingerprint.file_offset != 0;
    if (has_build_id ? file.read<std::uint64_t>(object.fingerprint.file_offset, 1) !=
                           std::vector{object.fingerprint.hash}
                     : size_and_time(path) != object.binary.id)
      continue;
    name_from(file, addresses, names);
    break;
  }
  return names;
}

}  // namespace flopwatch::impl::sampling
