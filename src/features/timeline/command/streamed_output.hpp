#pragma once

#include <zlib.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace flopwatch::impl::cli {

// An output too large to hold in memory. An earlier file of that name stays until `commit`.
// Failures throw std::runtime_error.
class StreamedOutput {
 public:
  // "-" is standard output.
  StreamedOutput(std::string path, bool gzipped);
  ~StreamedOutput();
  StreamedOutput(const StreamedOutput&) = delete;
  StreamedOutput& operator=(const StreamedOutput&) = delete;

  void write(std::string_view text);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::filesystem::path target_;   // behind any links
  std::filesystem::path partial_;  // empty if it is written in place
  gzFile file_ = nullptr;
};

}  // namespace flopwatch::impl::cli
