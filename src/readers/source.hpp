#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace flopwatch::impl {

// Fills as much of the buffer as it can, and says how much. Throws ReadError.
using Source = std::function<std::size_t(char* buffer, std::size_t size)>;

// Told how many bytes of the file have been read, and its size or else 0.
using Progress = std::function<void(std::uint64_t done, std::uint64_t size)>;

// The bytes of a file, or for "-" of standard input, after any gzip is undone.
Source open_source(const std::string& path, const Progress& progress);

// The bytes must outlast it.
inline Source source_of(std::string_view bytes) {
  return [bytes](char* buffer, std::size_t size) mutable {
    size = bytes.copy(buffer, size);
    bytes.remove_prefix(size);
    return size;
  };
}

// Gives `start`, and then what `rest` has.
Source preceded_by(std::string start, Source rest);

// Appends to `text` until that has `limit` bytes, or the source ends.
void read_up_to(std::size_t limit, const Source& source, std::string& text);

// Without a byte-order mark. Bytes are taken as they are unless they have that of UTF-16.
Source as_utf8(Source bytes);

}  // namespace flopwatch::impl
