// A libFuzzer target for reading and converting timelines. The input is the files of some ranks,
// one after another. Their checksums are mended first, or nothing would get past them.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "features/timeline/command/chrome.hpp"
#include "features/timeline/command/otf2.hpp"

using namespace flopwatch::impl;
using namespace flopwatch::impl::timeline;

namespace {

std::string with_true_checksums(std::string_view file) {
  std::string mended{file.substr(0, first_line.size())};
  while (file.size() - mended.size() >= chunk_header_size) {
    const std::string_view rest = file.substr(mended.size());
    const std::uint64_t size_and_kind = first_word(rest);
    const std::size_t size = size_and_kind & UINT32_MAX;
    if (size > rest.size() - chunk_header_size) break;
    mended += whole_chunk(static_cast<std::uint32_t>(size_and_kind >> 32),
                          rest.substr(chunk_header_size, size));
  }
  return mended.append(file.substr(mended.size()));
}

struct Folder {
  Folder() { create_directory(path); }
  ~Folder() { remove_all(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("fuzz-" + std::to_string(getpid()));
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const Folder folder;
  FilesByRank files;
  for (std::string_view rest{data, size}; !rest.empty() && files.size() < 4;) {
    const std::string_view file = rest.substr(0, rest.find(first_line, 1));
    const auto rank = static_cast<Rank>(files.size());
    std::ofstream{files[rank] = folder.path / std::to_string(rank)} << with_true_checksums(file);
    rest.remove_prefix(file.size());
  }
  const auto ignore = [](const auto&) {};
  std::optional<JobIndex> index;
  try {
    index.emplace(files, size % 4 == 0 ? Cut{{}, 1000, 400'000'000, 500} : Cut{},
                  Scratch{folder.path, 2048}, ignore, ignore);
  } catch (const std::runtime_error&) {
    return 0;
  }
  replay(*index, *chrome_writer(*index, ignore), ignore);
#if FLOPWATCH_HAS_OTF2
  if (size % 8 < 2) replay(*index, *otf2_writer(*index, folder.path), ignore);
#endif
  return 0;
}
