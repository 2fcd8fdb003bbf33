// Libraries that are loaded for one parent see each other. So this makes a parent in memory, with
// nothing in it but the two names.
#include "adapters/loading/joint_scope.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <stdexcept>

#include "system/streams.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for this library's own header
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start;

namespace flopwatch::impl {
namespace {

// The names follow it.
struct Parent {
  ElfW(Ehdr) header;
  std::array<ElfW(Phdr), 3> segments;
  std::array<ElfW(Dyn), 6> dynamic;
  ElfW(Sym) no_symbol;
};

std::string parent_of(const std::string& first, const std::string& second) {
  const std::string names = '\0' + first + '\0' + second + '\0';
  const std::size_t size = sizeof(Parent) + names.size();
  constexpr std::size_t dynamic = offsetof(Parent, dynamic);
  constexpr std::size_t dynamic_size = sizeof(Parent::dynamic);
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  Parent parent{
      __ehdr_start,
      {{{PT_LOAD, PF_R | PF_W, 0, 0, 0, size, size, page},
        {PT_DYNAMIC, PF_R | PF_W, dynamic, dynamic, dynamic, dynamic_size, dynamic_size, 8},
        {PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 16}}},
      {{{DT_NEEDED, {1}},
        {DT_NEEDED, {first.size() + 2}},
        {DT_STRTAB, {sizeof(Parent)}},
        {DT_STRSZ, {names.size()}},
        {DT_SYMTAB, {offsetof(Parent, no_symbol)}},
        {DT_NULL, {0}}}},
      {}};
  parent.header.e_phoff = offsetof(Parent, segments);
  parent.header.e_phnum = parent.segments.size();
  parent.header.e_entry = parent.header.e_shoff = parent.header.e_shnum = parent.header.e_shstrndx =
      0;
  return std::string{reinterpret_cast<const char*>(&parent), sizeof parent} + names;
}

}  // namespace

void* open_beside(const std::string& library, const std::string& provider) {
  const int file = memfd_create("flopwatch", MFD_CLOEXEC);
  const std::error_code error =
      file < 0 ? last_error() : write_all(file, parent_of(library, provider));
  // The linker knows a library by its path, and an earlier parent may have had this descriptor.
  std::string path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
  while (dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr) path.insert(0, "/.");
  void* const handle = error ? nullptr : dlopen(path.c_str(), RTLD_NOW);
  if (file >= 0) close(file);
  if (handle == nullptr) throw std::runtime_error{error ? error.message() : dlerror()};
  return handle;
}

}  // namespace flopwatch::impl
