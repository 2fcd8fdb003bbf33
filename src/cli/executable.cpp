#include "cli/executable.hpp"

#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "system/environment.hpp"

namespace flopwatch::impl::cli {
namespace {

template <class Record>
bool read_at(std::ifstream& file, std::uint64_t offset, Record& record) {
  file.seekg(static_cast<std::streamoff>(offset));
  return file.read(reinterpret_cast<char*>(&record), sizeof record).good();
}

bool is_static(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  ElfW(Ehdr) header{};
  if (!read_at(file, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_phentsize != sizeof(ElfW(Phdr)))
    return false;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment{};
    if (!read_at(file, header.e_phoff + i * sizeof segment, segment) || segment.p_type == PT_INTERP)
      return false;
  }
  return true;
}

}  // namespace

std::string found_on_path(const std::string& program) {
  if (program.find('/') != std::string::npos) return program;
  std::istringstream folders{std::string{environment_variable("PATH")}};
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string path = (folder.empty() ? "." : folder) + '/' + program;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

std::string why_not_preloaded(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  if ((file.st_mode & S_ISUID) != 0 && file.st_uid != getuid()) return "runs as another user";
  return is_static(path) ? "is linked statically" : "";
}

}  // namespace flopwatch::impl::cli
