#include "system/loaded_object.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace flopwatch::impl {

// An exception must not pass through the linker's lock, so the room is made beforehand.
std::vector<LoadedObject> LoadedObject::all() {
  std::vector<LoadedObject> objects;
  const auto add = [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
    auto& found = *static_cast<std::vector<LoadedObject>*>(list);
    if (found.size() == found.capacity()) return 1;
    found.emplace_back(*info);
    return 0;
  };
  do {
    objects.clear();
    objects.reserve(2 * objects.capacity() + 64);
  } while (dl_iterate_phdr(add, &objects) != 0);
  return objects;
}

template <class Test>
std::optional<LoadedObject> LoadedObject::first_that(Test test) {
  struct Search {
    Test test;
    std::optional<LoadedObject> found;
  } search{test, std::nullopt};
  const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* state) {
    auto& [matches, found] = *static_cast<Search*>(state);
    if (const LoadedObject object{*info}; matches(object)) found = object;
    return found ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

std::optional<LoadedObject> LoadedObject::holding(Address address) {
  return first_that([=](const LoadedObject& object) { return object.holds(address); });
}

std::optional<LoadedObject> LoadedObject::defining(std::string_view name) {
  return first_that([=](const LoadedObject& object) { return object.find(name) != nullptr; });
}

LoadedObject::LoadedObject(const dl_phdr_info& info)
    : path_{info.dlpi_name}, base_{info.dlpi_addr}, segments_{info.dlpi_phdr, info.dlpi_phnum} {
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_DYNAMIC)
      dynamic_ = pointer_to<const ElfW(Dyn)>(base_ + segment.p_vaddr);
  }
  names_ = table<const char>(DT_STRTAB);
}

std::uint64_t LoadedObject::number(ElfW(Sxword) tag) const {
  for (const auto* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// glibc adds the base to these entries where it can write to them; other linkers never do.
template <class T>
T* LoadedObject::table(ElfW(Sxword) tag) const {
  const Address address = number(tag);
  if (address == 0) return nullptr;
  return pointer_to<T>(holds(address) ? address : base_ + address);
}

const ElfW(Phdr) * LoadedObject::segment_with(Address address, ElfW(Word) type) const {
  const auto found = std::find_if(segments_.begin(), segments_.end(), [&](const auto& segment) {
    return segment.p_type == type && address - (base_ + segment.p_vaddr) < segment.p_memsz;
  });
  return found != segments_.end() ? &*found : nullptr;
}

bool LoadedObject::holds(Address address) const {
  return segment_with(address, PT_LOAD) != nullptr;
}

std::vector<const char*> LoadedObject::needed() const {
  std::vector<const char*> names;
  for (const auto* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED) names.push_back(names_ + entry->d_un.d_val);
  }
  return names;
}

// dlsym would not do: it needs a handle, and opening a library runs its constructors.
LoadedObject::Symbol* LoadedObject::find(std::string_view name) const {
  auto* const symbols = table<Symbol>(DT_SYMTAB);
  const auto* const versions = table<const ElfW(Versym)>(DT_VERSYM);
  const auto matches = [&](const Symbol& symbol) {
    const bool is_old_version = versions != nullptr && (versions[&symbol - symbols] & 0x8000) != 0;
    return symbol.st_shndx != SHN_UNDEF && !is_old_version && name_of(symbol) == name;
  };
  const auto* const header = table<const std::uint32_t>(DT_GNU_HASH);
  if (header == nullptr) {
    const auto* const classic = table<const Elf_Symndx>(DT_HASH);  // its second word is the count
    Symbol* const end = symbols + (classic != nullptr ? classic[1] : 0);
    Symbol* const found = std::find_if(symbols, end, matches);
    return found != end ? found : nullptr;
  }

  const std::uint32_t bucket_count = header[0];
  const std::uint32_t first_hashed = header[1];
  const std::uint32_t* const buckets = header + 4 + header[2] * (sizeof(Address) / 4);
  const std::uint32_t* const chains = buckets + bucket_count;
  std::uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
  std::uint32_t index = bucket_count > 0 ? buckets[hash % bucket_count] : 0;
  for (; index != 0; ++index) {
    if (matches(symbols[index])) return &symbols[index];
    if ((chains[index - first_hashed] & 1) != 0) break;
  }
  return nullptr;
}

// Every 64-bit Linux that clusters run has relocations with addends. Most are relative, name no
// symbol, and come first.
std::vector<LoadedObject::Reference> LoadedObject::references(
    const std::function<bool(const char*)>& is_wanted, Address least, Address greatest) const {
  using Relocation = const ElfW(Rela);
  const auto* const symbols = table<const Symbol>(DT_SYMTAB);
  std::vector<Reference> found;
  for (const auto& [start, bytes] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    const std::span all{table<Relocation>(start), number(bytes) / sizeof(Relocation)};
    const std::size_t relative = start == DT_RELA ? number(DT_RELACOUNT) : 0;
    for (Relocation& relocation : all.subspan(std::min(relative, all.size()))) {
      const auto symbol = ELF64_R_SYM(relocation.r_info);
      const Address slot = base_ + relocation.r_offset;
      if (symbol == 0 || slot % alignof(Address) != 0) continue;
      if (const Address held = *pointer_to<Address>(slot); held < least || held > greatest)
        continue;
      if (const char* const name = names_ + symbols[symbol].st_name; is_wanted(name))
        found.push_back({name, pointer_to<Address>(slot)});
    }
  }
  return found;
}

bool LoadedObject::store(std::vector<Store> stores) const {
  const auto size = static_cast<Address>(sysconf(_SC_PAGESIZE));
  const auto page_of = [=](const Store& each) { return address_in(each.place) / size * size; };
  std::ranges::sort(stores, {}, page_of);
  for (auto first = stores.begin(); first != stores.end();) {
    const auto end = std::ranges::upper_bound(stores, page_of(*first), {}, page_of);
    if (!store_in_page(page_of(*first), size, {first, end})) return false;
    first = end;
  }
  return true;
}

bool LoadedObject::store_in_page(Address page, Address size, std::span<const Store> stores) const {
  const auto* const segment = segment_with(address_in(stores.front().place), PT_LOAD);
  if (segment == nullptr) return false;

  // After relocating, the linker seals each page whose last byte is in this segment.
  const bool sealed = segment_with(page + size - 1, PT_GNU_RELRO) != nullptr;
  const bool writable = (segment->p_flags & PF_W) != 0 && !sealed;
  const int usual = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  if (!writable && mprotect(pointer_to<void>(page), size, usual | PROT_WRITE) != 0) return false;
  for (const auto& [place, value] : stores) __atomic_store_n(place, value, __ATOMIC_RELEASE);
  if (!writable) mprotect(pointer_to<void>(page), size, usual);
  return true;
}

}  // namespace flopwatch::impl
