#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "features/timeline/shared/format.hpp"

namespace flopwatch::impl::timeline {

// Years, at any clock's rate. A few such can be added.
inline constexpr std::uint64_t most_ticks = std::uint64_t{1} << 60;

// One rank's file, up to its last whole chunk or its first damaged one. The threads' records stay
// on disk.
class RankFile {
 public:
  struct Extent {
    std::uint64_t offset;
    std::uint32_t size;
  };

  // Reads the chunks that start before `end`. Throws Damage if it cannot even tell whose it is.
  explicit RankFile(const std::filesystem::path& path, std::uint64_t end = UINT64_MAX);

  const std::vector<Name>& names_of(NameKind kind) const {
    return names_[static_cast<std::size_t>(kind)];
  }
  // From the start, to the last time that the rank is known to have recorded.
  std::int64_t ticks_covered() const;
  // Valid until the next call.
  std::string_view read(Extent extent);

  Identity identity;
  std::vector<Alignment> alignments;
  std::optional<Progress> progress;
  std::map<std::uint32_t, std::vector<Extent>> threads;  // by slot
  std::uint64_t size_read = 0;
  bool ends_inside_a_chunk = false;
  std::string damage;  // what is wrong at `size_read`, if anything

 private:
  void read_first_line();
  bool read_chunk();
  void take(std::uint32_t kind, Extent extent, std::string_view payload);

  std::ifstream stream_;
  std::string buffer_;
  std::array<std::vector<Name>, name_kinds> names_;
  bool has_identity_ = false;
};

}  // namespace flopwatch::impl::timeline
