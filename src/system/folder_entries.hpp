#pragma once

#include <dirent.h>

#include <cstddef>
#include <cstring>
#include <string_view>

namespace flopwatch::impl {

// `entries` are as getdents64 gives them. "." and ".." are left out.
template <class Visit>
void for_each_name(std::string_view entries, Visit visit) {
  for (unsigned short length = 0; !entries.empty(); entries.remove_prefix(length)) {
    std::memcpy(&length, &entries[offsetof(dirent64, d_reclen)], sizeof length);
    const std::string_view name{&entries[offsetof(dirent64, d_name)]};
    if (name != "." && name != "..") visit(name);
  }
}

}  // namespace flopwatch::impl
