#include "features/timeline/command/rank_file.hpp"

#include <algorithm>
#include <iterator>

#include "profile/printable.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::timeline {

RankFile::RankFile(const std::filesystem::path& path, std::uint64_t end)
    : stream_{path, std::ios::binary} {
  if (!stream_) throw Damage{last_error().message()};
  read_first_line();
  try {
    while (size_read < end && read_chunk()) {
    }
  } catch (const Damage& problem) {
    damage = problem.what();
  }
  if (!has_identity_) throw Damage{damage.empty() ? "it ends before its first chunk" : damage};
}

std::string_view RankFile::read(Extent extent) {
  buffer_.resize(std::max<std::size_t>(buffer_.size(), extent.size));
  stream_.clear();
  stream_.seekg(static_cast<std::streamoff>(extent.offset));
  stream_.read(buffer_.data(), extent.size);
  return {buffer_.data(), static_cast<std::size_t>(stream_.gcount())};
}

std::int64_t RankFile::ticks_covered() const {
  if (!progress) return 0;
  const std::uint64_t ticks = static_cast<std::uint64_t>(progress->ticks) -
                              static_cast<std::uint64_t>(identity.start.ticks);
  return ticks < most_ticks ? static_cast<std::int64_t>(ticks) : 0;
}

void RankFile::read_first_line() {
  const std::string_view start = read({0, 32});
  size_read = first_line.size();
  if (start.starts_with(first_line)) return;
  if (first_line.starts_with(start)) throw Damage{"it ends before its first chunk"};
  if (!start.starts_with(first_line_start)) throw Damage{"it is not a timeline"};
  const std::string_view version =
      start.substr(0, start.find('\n')).substr(first_line_start.size());
  throw Damage{"its format is version " + quote(version) + ", which needs a later flopwatch"};
}

bool RankFile::read_chunk() {
  const std::string header{read({size_read, chunk_header_size})};
  ends_inside_a_chunk = !header.empty();
  if (header.size() < chunk_header_size) return false;
  const std::uint64_t size_and_kind = first_word(header);
  const Extent extent{size_read + chunk_header_size, static_cast<std::uint32_t>(size_and_kind)};
  if (extent.size > largest_chunk) throw Damage{"a chunk has an impossible size"};
  const std::string_view payload = read(extent);
  if (payload.size() < extent.size) return false;

  const auto kind = static_cast<std::uint32_t>(size_and_kind >> 32);
  const auto expected = chunk_header(kind, payload);
  if (header != std::string_view{expected.data(), expected.size()})
    throw Damage{"a chunk does not match its checksum"};
  take(kind, extent, payload);
  size_read = extent.offset + extent.size;
  ends_inside_a_chunk = false;
  return true;
}

// Kinds that a later release may add are skipped.
void RankFile::take(std::uint32_t kind, Extent extent, std::string_view payload) {
  if (kind >= chunk::first_thread) threads[kind - chunk::first_thread].push_back(extent);
  if (kind == chunk::alignment) alignments.push_back(facts_in<Alignment>(payload));
  if (kind == chunk::progress) progress = facts_in<Progress>(payload);
  if (kind == chunk::identity) {
    identity = facts_in<Identity>(payload);
    has_identity_ = true;
  }
  if (kind == chunk::names) {
    auto more = facts_in<MoreNames>(payload);
    if (const auto of = static_cast<std::size_t>(more.of); of < name_kinds)
      std::move(more.names.begin(), more.names.end(), std::back_inserter(names_[of]));
  }
}

}  // namespace flopwatch::impl::timeline
