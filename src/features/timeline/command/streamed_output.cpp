#include "features/timeline/command/streamed_output.hpp"

#include <unistd.h>

#include <cstdio>
#include <stdexcept>
#include <utility>

#include "profile/printable.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {

// Compressing harder would take several times as long as converting, for a fifth less.
StreamedOutput::StreamedOutput(std::string path, bool gzipped) : path_{std::move(path)} {
  const char* const mode = gzipped ? "wb2" : "wbT";
  std::error_code absent;
  const auto status = std::filesystem::status(path_, absent);
  if (path_ == "-") {
    file_ = gzdopen(dup(STDOUT_FILENO), mode);
  } else if (exists(status) && !is_regular_file(status)) {
    file_ = gzopen(path_.c_str(), mode);
  } else {
    target_ = exists(status) ? std::filesystem::canonical(path_) : std::filesystem::path{path_};
    partial_ = target_.native() + '.' + std::to_string(getpid()) + ".partial";
    file_ = gzopen(partial_.c_str(), mode);
  }
  if (file_ == nullptr) fail();
}

StreamedOutput::~StreamedOutput() {
  if (file_ != nullptr) gzclose(file_);
  if (!partial_.empty()) unlink(partial_.c_str());
}

void StreamedOutput::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) fail();
}

void StreamedOutput::commit() {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail();
  if (!partial_.empty() && std::rename(partial_.c_str(), target_.c_str()) != 0) fail();
}

void StreamedOutput::fail() const {
  const std::string why = last_error().message();
  throw std::runtime_error{"cannot write to " + (path_ == "-" ? "standard output" : quote(path_)) +
                           ": " + why};
}

}  // namespace flopwatch::impl::cli
