#include "readers/source.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "readers/reading.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

ReadError too_large() {
  return ReadError{"it is larger than the limit of 5 GiB; cut the log out of it, as with tail"};
}

// iconv takes the byte order from the mark, and drops that. A last character may be cut off.
std::string decoded_utf16(std::string bytes) {
  if (bytes.size() > max_log_bytes)
    throw ReadError{"it is UTF-16 text of more than 1 GiB; convert it to UTF-8, as with iconv"};
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw ReadError{"it is UTF-16 text, which this system cannot convert; save it as UTF-8"};
  const bool failed = iconv(converter, &in, &in_left, &out, &out_left) != 0 && errno != EINVAL;
  iconv_close(converter);
  if (failed) throw ReadError{"it starts as UTF-16 text, but does not go on as that"};
  text.resize(text.size() - out_left);
  return text;
}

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

Source preceded_by(std::string start, Source rest) {
  return [start = std::move(start), rest = std::move(rest), given = std::size_t{0}](
             char* buffer, std::size_t size) mutable {
    const std::size_t own = start.copy(buffer, size, given);
    given += own;
    return own + (own < size ? rest(buffer + own, size - own) : 0);
  };
}

void read_up_to(std::size_t limit, const Source& source, std::string& text) {
  constexpr std::size_t least_step = 1 << 12;
  constexpr std::size_t greatest_step = 1 << 20;
  for (std::size_t had = text.size(); had < limit; had = text.size()) {
    const std::size_t step = std::min(limit - had, std::clamp(had, least_step, greatest_step));
    text.resize(had + step);
    text.resize(had + source(text.data() + had, step));
    if (text.size() < had + step) return;
  }
}

Source as_utf8(Source bytes) {
  constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
  std::string start;
  read_up_to(utf8_mark.size(), bytes, start);
  if (start == utf8_mark) return bytes;
  if (!start.starts_with("\xff\xfe") && !start.starts_with("\xfe\xff"))
    return preceded_by(std::move(start), std::move(bytes));
  read_up_to(max_log_bytes + 1, bytes, start);
  return preceded_by(decoded_utf16(std::move(start)), source_of({}));
}

}  // namespace flopwatch::impl
