// A program or shared library on disk. It is read and not mapped, since a mapping faults if the
// file is rebuilt meanwhile.
#pragma once

#include <fcntl.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "system/descriptors.hpp"
#include "system/loaded_object.hpp"

namespace flopwatch::impl {

class ElfFile {
 public:
  explicit ElfFile(const char* path) : file_{open_file(path, O_RDONLY | O_NONBLOCK)} {}
  ~ElfFile() { close_file(file_); }
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  // There may be fewer.
  template <class T>
  std::vector<T> read(std::uint64_t offset, std::size_t count) const {
    std::vector<T> items(count);
    items.resize(read_at(file_, offset, std::as_writable_bytes(std::span{items})) / sizeof(T));
    return items;
  }

  // The symbol of the function that holds each address, or none. They must be in rising order.
  std::vector<std::string> symbols_at(std::span<const Address> addresses);

 private:
  std::vector<Elf64_Shdr> sections() const;
  std::string text_at(std::uint64_t offset);

  int file_;
  std::uint64_t texts_offset_ = 0;
  std::vector<char> texts_;
};

}  // namespace flopwatch::impl
