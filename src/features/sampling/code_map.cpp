#include "features/sampling/code_map.hpp"

#include <elf.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <vector>

#include "profile/formatted.hpp"
#include "system/files.hpp"

namespace flopwatch::impl::sampling {
namespace {

constexpr std::string_view generated_code = "generated code";

// "7f01-7f02 r-xp 00001000 08:01 1234   /lib/libm.so.6"
struct Mapping {
  explicit Mapping(std::string_view line) {
    const auto take = [&](char separator) {
      const std::string_view word = line.substr(0, line.find(separator));
      line.remove_prefix(std::min(line.size(), line.find_first_not_of(separator, word.size())));
      return word;
    };
    const auto hexadecimal = [](std::string_view word) {
      Address number = 0;
      std::from_chars(word.data(), word.data() + word.size(), number, 16);
      return number;
    };
    begin = hexadecimal(take('-'));
    end = hexadecimal(take(' '));
    is_code = take(' ').find('x') != std::string_view::npos;
    starts_file = hexadecimal(take(' ')) == 0;
    take(' ');
    take(' ');
    constexpr std::string_view deleted = " (deleted)";
    path = line.substr(0, line.size() - (line.ends_with(deleted) ? deleted.size() : 0));
  }

  Address begin;
  Address end;
  bool is_code;
  bool starts_file;
  std::string_view path;
};

bool is_a_file(std::string_view path) {
  return path.starts_with('/') && !path.starts_with("/memfd:");
}

CodeObject::Role role_of(std::string_view name) {
  using enum CodeObject::Role;
  const auto starts_with_any = [=](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [=](auto start) { return name.starts_with(start); });
  };
  if (starts_with_any({"libflopwatch_mpi", "libmpi.", "libmpi_", "libmpich", "libmpifort"}))
    return mpi;
  if (name.starts_with("libflopwatch")) return flopwatch;
  if (starts_with_any({"python", "libpython"})) return python_interpreter;
  return name.starts_with("libcuda.so") ? cuda : program;
}

void read_build_id(ProcessMemory& memory, const Elf64_Phdr& notes, CodeObject& object) {
  const Address first = object.bias + notes.p_vaddr;
  const auto padded = [&](Address size) {
    const Address unit = notes.p_align == 8 ? 8 : 4;
    return (size + unit - 1) / unit * unit;
  };
  for (Address at = first; at - first < notes.p_filesz;) {
    const auto note = memory.read<Elf64_Nhdr>(at);
    if (!note) return;
    const Address content = at + padded(sizeof *note + note->n_namesz);
    at = content + padded(note->n_descsz);
    if (note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof "GNU" || note->n_descsz > 64)
      continue;
    for (Address i = 0; i < note->n_descsz; ++i)
      object.binary.id += formatted("{:02x}", memory.read<std::uint8_t>(content + i).value_or(0));
    object.fingerprint = {content, 1, notes.p_offset + (content - first)};
    return;
  }
}

std::optional<CodeObject> read_object(std::string_view path, Address base) {
  ProcessMemory memory;
  const auto header = memory.read<Elf64_Ehdr>(base);
  if (!header || !std::equal(header->e_ident, header->e_ident + SELFMAG, ELFMAG)) return {};
  std::vector<Elf64_Phdr> segments(header->e_phnum);
  if (!memory.copy(base + header->e_phoff, std::as_writable_bytes(std::span{segments}))) return {};
  const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
  if (first == segments.end()) return {};

  CodeObject object{
      {std::string{path.starts_with('[') ? path.substr(1, path.size() - 2) : path}, ""}};
  object.role = role_of(object.binary.name());
  object.bias = base - (first->p_vaddr - first->p_offset);
  for (const Elf64_Phdr& segment : segments) {
    const Address start = object.bias + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
      if (object.begin == 0) object.begin = start;
      object.end = start + segment.p_memsz;
    }
    if (segment.p_type == PT_NOTE && object.binary.id.empty())
      read_build_id(memory, segment, object);
    if (segment.p_type == PT_GNU_EH_FRAME) object.unwind_index = start;
  }
  if (object.binary.id.empty()) object.fingerprint = {base, 256};
  object.fingerprint.hash = object.fingerprint.hash_in(memory);
  if (object.binary.id.empty()) object.binary.id = size_and_time(object.binary.path.c_str());
  return object;
}

}  // namespace

std::uint64_t CodeObject::Fingerprint::hash_in(ProcessMemory& memory) const {
  std::uint64_t result = 0;
  for (std::size_t i = 0; i < words; ++i) {
    const auto word = memory.read<std::uint64_t>(address + i * sizeof result);
    if (!word) return ~hash;
    result = std::rotl(result * 0x9e37'79b9'7f4a'7c15U, 29) + *word;
  }
  return result;
}

const CodeObject* CodeMap::find(Address address) const {
  for (const Range& range : std::span{ranges_}.first(size_)) {
    if (address >= range.begin && address < range.end && range.is_mapped) return range.object;
  }
  return nullptr;
}

bool CodeMap::has_loaded(CodeObject::Role role) const {
  return std::ranges::count(objects_, role, &CodeObject::role) > 0;
}

// The size if there is none.
std::size_t CodeMap::position_of(std::string_view path, Address begin, Address end) const {
  ProcessMemory memory;
  for (std::size_t i = 0; i < size_; ++i) {
    if (ranges_[i].begin >= end || ranges_[i].end <= begin) continue;
    const CodeObject& object = objects_[i];
    if (object.is_generated() ? object.begin == begin && object.end == end && !is_a_file(path)
                              : (object.binary.path == path || path.starts_with('[')) &&
                                    object.is_still_loaded(memory))
      return i;
  }
  return size_;
}

void CodeMap::add(CodeObject object) {
  const CodeObject& kept = objects_.emplace_back(std::move(object));
  Range& range = ranges_[size_];
  range.begin = kept.begin;
  range.end = kept.end;
  range.object = &kept;
  ++size_;
}

void CodeMap::update(std::string_view mappings) {
  std::vector<bool> is_mapped(max_objects);
  std::string_view file;
  Address base = 0;
  while (!mappings.empty()) {
    const std::size_t length = std::min(mappings.find('\n'), mappings.size() - 1);
    const Mapping mapping{mappings.substr(0, length)};
    mappings.remove_prefix(length + 1);
    if (mapping.starts_file && !mapping.path.empty())
      std::tie(file, base) = std::pair{mapping.path, mapping.begin};
    if (!mapping.is_code) continue;
    const std::size_t position = position_of(mapping.path, mapping.begin, mapping.end);
    if (position == max_objects) continue;
    is_mapped[position] = true;
    if (position < size_) continue;
    auto object = mapping.path == file ? read_object(file, base) : std::nullopt;
    if (!object && is_a_file(mapping.path)) {
      is_mapped[position] = false;  // it is being loaded or unloaded
      continue;
    }
    add(object ? std::move(*object)
               : CodeObject{{std::string{generated_code}, ""}, {}, mapping.begin, mapping.end});
  }
  for (std::size_t i = 0; i < size_; ++i) ranges_[i].is_mapped = is_mapped[i];
}

}  // namespace flopwatch::impl::sampling
