#include "system/elf_file.hpp"

#include <algorithm>
#include <utility>

namespace flopwatch::impl {
namespace {

// Of several names for one function, the public one is the plainest.
bool is_plainer(const std::string& a, const std::string& b) {
  return std::pair{a.find_first_not_of('_'), a.size()} <
         std::pair{b.find_first_not_of('_'), b.size()};
}

}  // namespace

// Rising offsets take the fewest reads. A longer text is cut short.
std::string ElfFile::text_at(std::uint64_t offset) {
  constexpr std::size_t longest = 1 << 15;
  if (texts_.empty() || offset < texts_offset_ || offset > texts_offset_ + longest)
    texts_ = read<char>(texts_offset_ = offset, 2 * longest);
  const std::string_view all{texts_.data(), texts_.size()};
  const std::string_view text = all.substr(std::min(offset - texts_offset_, all.size()), longest);
  return std::string{text.substr(0, text.find('\0'))};
}

std::vector<Elf64_Shdr> ElfFile::sections() const {
  const auto header = read<Elf64_Ehdr>(0, 1);
  return header.empty() ? std::vector<Elf64_Shdr>{}
                        : read<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum);
}

std::vector<std::string> ElfFile::symbols_at(std::span<const Address> addresses) {
  std::vector<std::string> names(addresses.size());
  constexpr std::size_t batch = 4096;
  const std::vector<Elf64_Shdr> sections = this->sections();
  auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections.end())
    table = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return names;

  std::vector<std::pair<Elf64_Word, std::size_t>> found;  // a name's offset, and an address's place
  const std::size_t count = table->sh_size / sizeof(Elf64_Sym);
  for (std::size_t first = 0; first < count; first += batch) {
    const auto symbols = read<Elf64_Sym>(table->sh_offset + first * sizeof(Elf64_Sym),
                                         std::min(batch, count - first));
    if (symbols.empty()) break;
    for (const Elf64_Sym& symbol : symbols) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      const Address end = symbol.st_value + std::max<Address>(symbol.st_size, 1);
      for (auto at = std::ranges::lower_bound(addresses, symbol.st_value);
           at != addresses.end() && *at < end; ++at)
        found.emplace_back(symbol.st_name, static_cast<std::size_t>(at - addresses.begin()));
    }
  }
  std::ranges::sort(found);
  for (const auto& [offset, place] : found) {
    std::string name = text_at(sections[table->sh_link].sh_offset + offset);
    if (is_plainer(name, names[place])) names[place] = std::move(name);
  }
  return names;
}

}  // namespace flopwatch::impl
