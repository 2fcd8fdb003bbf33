#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "features/timeline/command/rank_file.hpp"
#include "profile/transfer.hpp"

namespace flopwatch::impl::timeline {

// Only the fields of its kind mean anything. Ticks count from the start of the file.
struct Record {
  enum class Kind : std::uint8_t { begin, end, work, sample, transfer, left_out, wait };

  Kind kind = Kind::begin;
  std::int64_t ticks = 0;
  std::int64_t since = 0;  // when the wait, or the MPI call of the transfer, began

  NameKind of = NameKind::event;  // for a begin, work and a sample
  std::uint32_t name = 0;
  double amount = 0;

  std::size_t depth = 0;      // of what ends, among what is open; 0 is the outermost
  bool is_cut_short = false;  // the end is not the program's, but that of what is known

  Transfer transfer;
  std::uint64_t count = 0;  // of the transfers that were left out
};

// Decodes one thread's records. Whatever the file holds, names exist, and each begin gets an end.
// Only a wait is out of order.
class RecordReader {
 public:
  RecordReader(RankFile& file, std::uint32_t slot);

  // Null at the end. Valid until the next call.
  const Record* next();

  std::uint64_t bytes_read() const { return bytes_read_; }
  bool has_stopped_early() const { return has_stopped_early_; }
  const std::string& damage() const { return damage_; }

 private:
  using Numbers = std::array<std::uint64_t, most_numbers>;

  // These say whether they have made a record.
  bool decode();
  bool decode_other();
  bool decode_transfer(Other kind, const Numbers& numbers);
  bool named(Record::Kind kind, NameKind of, std::uint64_t name, double amount = 0);
  bool ended(std::uint64_t calls_inside);

  RankFile& file_;
  const std::vector<RankFile::Extent>& extents_;
  std::size_t next_extent_ = 0;
  Unpacker from_;
  std::int64_t now_ = 0;
  std::size_t open_ = 0;
  Record record_;
  bool is_over_ = false;
  bool has_stopped_early_ = false;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t flops_name_;
  std::string damage_;
};

}  // namespace flopwatch::impl::timeline
