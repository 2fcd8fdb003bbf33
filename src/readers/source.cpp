#include "readers/source.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <memory>

#include "readers/reading.hpp"
#include "readers/words.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

ReadError too_large() {
  return ReadError{"it is larger than the limit of 5 GiB; cut the log out of it, as with tail"};
}

// Gives `start`, and then what `rest` has.
Source preceded_by(std::string start, Source rest) {
  return
      [start = std::move(start), rest = std::move(rest)](char* buffer, std::size_t size) mutable {
        const std::size_t own = start.copy(buffer, size);
        start.erase(0, own);
        return own + (own < size ? rest(buffer + own, size - own) : 0);
      };
}

class Utf16 {
 public:
  Utf16(const char* encoding, Source bytes)
      : converter_{iconv_open("UTF-8", encoding)}, bytes_{std::move(bytes)} {}
  ~Utf16() { iconv_close(converter_); }
  Utf16(const Utf16&) = delete;
  Utf16& operator=(const Utf16&) = delete;

  std::size_t read(char* buffer, std::size_t size) {
    while (converted_.size() < size && convert_more()) continue;
    size = converted_.copy(buffer, size);
    converted_.erase(0, size);
    return size;
  }

 private:
  bool convert_more() {
    constexpr std::size_t chunk = 1 << 16;
    const std::size_t kept = raw_.size();
    raw_.resize(kept + chunk);
    raw_.resize(kept + bytes_(raw_.data() + kept, chunk));
    if (raw_.size() == kept) return false;

    char* in = raw_.data();
    std::size_t in_left = raw_.size();
    std::size_t out_left = 2 * in_left;
    converted_.resize(converted_.size() + out_left);
    char* out = converted_.data() + converted_.size() - out_left;
    if (iconv(converter_, &in, &in_left, &out, &out_left) != 0 && errno != EINVAL)
      throw ReadError{"it starts as UTF-16 text, but does not go on as that"};
    converted_.resize(converted_.size() - out_left);
    raw_.erase(0, raw_.size() - in_left);
    return true;
  }

  iconv_t converter_;
  Source bytes_;
  std::string raw_;
  std::string converted_;
};

}  // namespace

Source open_source(const std::string& path, const Progress& progress) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw ReadError{last_error().message()};
  const std::shared_ptr<gzFile_s> file{gzdopen(descriptor, "rb"), gzclose};
  struct stat status {};
  fstat(descriptor, &status);
  if (S_ISDIR(status.st_mode)) throw ReadError{"it is a folder, not a file"};
  const auto file_size = static_cast<std::uint64_t>(S_ISREG(status.st_mode) ? status.st_size : 0);
  if (file_size > max_input_bytes) throw too_large();
  gzbuffer(file.get(), 1 << 16);

  return [=, total = std::uint64_t{0}](char* buffer, std::size_t size) mutable {
    const std::size_t got = gzfread(buffer, 1, size, file.get());
    int error = Z_OK;
    gzerror(file.get(), &error);
    if (error == Z_ERRNO) throw ReadError{last_error().message()};
    if (error == Z_MEM_ERROR) throw std::bad_alloc{};
    if (error != Z_OK)
      throw ReadError{error == Z_BUF_ERROR ? "its gzip data is cut off"
                                           : "its gzip data is damaged"};
    if ((total += got) > max_input_bytes) throw too_large();
    progress(file_size > 0 ? static_cast<std::uint64_t>(gzoffset(file.get())) : total, file_size);
    return got;
  };
}

Source as_utf8(Source bytes) {
  std::string start(4, '\0');
  start.resize(bytes(start.data(), start.size()));
  std::string_view rest = start;
  const auto is_zero = [&](std::size_t at) {
    return start.size() == 4 && start[at] == 0 && start[at + 2] == 0;
  };
  const char* encoding = nullptr;
  if (take(rest, "\xff\xfe") || (is_zero(1) && !is_zero(0))) encoding = "UTF-16LE";
  if (take(rest, "\xfe\xff") || (is_zero(0) && !is_zero(1))) encoding = "UTF-16BE";
  take(rest, "\xef\xbb\xbf");

  Source unmarked = preceded_by(std::string{rest}, std::move(bytes));
  if (encoding == nullptr) return unmarked;
  return [decoder = std::make_shared<Utf16>(encoding, std::move(unmarked))](
             char* buffer, std::size_t size) { return decoder->read(buffer, size); };
}

}  // namespace flopwatch::impl
