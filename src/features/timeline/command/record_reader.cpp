#include "features/timeline/command/record_reader.hpp"

#include <algorithm>

namespace flopwatch::impl::timeline {
namespace {

std::int64_t checked_ticks(std::uint64_t ticks) {
  if (ticks >= most_ticks) throw Damage{"a time is out of range"};
  return static_cast<std::int64_t>(ticks);
}

std::uint64_t position_of_flops(const std::vector<Name>& metrics) {
  const auto is_flops = [](const Name& metric) { return metric.text == flops_metric; };
  return static_cast<std::uint64_t>(std::find_if(metrics.begin(), metrics.end(), is_flops) -
                                    metrics.begin());
}

double size_in(std::uint64_t number) {
  const double amount = amount_in(number);
  if (amount < 0) throw Damage{"an amount is negative"};
  return amount;
}

}  // namespace

RecordReader::RecordReader(RankFile& file, std::uint32_t slot)
    : file_{file},
      extents_{file.threads.at(slot)},
      flops_name_{position_of_flops(file.names_of(NameKind::metric))} {}

const Record* RecordReader::next() {
  try {
    while (!is_over_) {
      if (!from_.empty()) {
        if (decode()) return &record_;
      } else if (next_extent_ < extents_.size()) {
        bytes_read_ += extents_[next_extent_].size;
        from_ = Unpacker{file_.read(extents_[next_extent_++])};
      } else {
        is_over_ = true;
        now_ = std::max(now_, file_.ticks_covered());
      }
    }
  } catch (const Damage& problem) {
    damage_ = problem.what();
    is_over_ = true;
  }
  if (open_ == 0) return nullptr;
  record_.ticks = now_;
  record_.is_cut_short = true;
  ended(0);
  return &record_;
}

bool RecordReader::decode() {
  const std::uint64_t head = from_.number();
  record_.ticks = now_ = checked_ticks(static_cast<std::uint64_t>(now_) + (head >> 2));
  switch (static_cast<Head>(head % 4)) {
    case Head::begin:
      return named(Record::Kind::begin, NameKind::event, from_.number());
    case Head::end:
      return ended(0);
    case Head::flops:
      return named(Record::Kind::work, NameKind::metric, flops_name_, size_in(from_.number()));
    default:
      return decode_other();
  }
}

// Kinds and numbers that a later release may add are skipped.
bool RecordReader::decode_other() {
  const auto kind = static_cast<Other>(std::min<std::uint64_t>(from_.number(), UINT8_MAX));
  Numbers numbers{};
  for (std::uint64_t i = 0, count = from_.number(); i < count; ++i) {
    const std::uint64_t number = from_.number();
    if (i < numbers.size()) numbers[i] = number;
  }
  switch (kind) {
    case Other::push:
      return named(Record::Kind::begin, NameKind::stage, numbers[0]);
    case Other::end_outer:
      return ended(numbers[0]);
    case Other::work:
      return named(Record::Kind::work, NameKind::metric, numbers[0], size_in(numbers[1]));
    case Other::sample:
      return named(Record::Kind::sample, NameKind::gauge, numbers[0], amount_in(numbers[1]));
    case Other::communicator:
      record_.transfer.communicator = {numbers[0], static_cast<std::int32_t>(numbers[1]),
                                       static_cast<std::int32_t>(numbers[2] % 3)};
      return false;
    case Other::wait:
      record_.kind = Record::Kind::wait;
      record_.since = now_ + checked_ticks(numbers[0]);
      record_.ticks = record_.since + checked_ticks(numbers[1]);
      return true;
    case Other::stop:
      is_over_ = has_stopped_early_ = true;
      return false;
    default:
      return kind < Other::stop && decode_transfer(kind, numbers);
  }
}

bool RecordReader::decode_transfer(Other kind, const Numbers& numbers) {
  const bool is_left_out = kind == Other::sends_left_out || kind == Other::receives_left_out;
  record_.kind = is_left_out ? Record::Kind::left_out : Record::Kind::transfer;
  record_.count = is_left_out ? numbers[1] : 0;
  record_.since = is_left_out ? now_ : now_ - std::min(now_, checked_ticks(numbers[1]));
  record_.transfer = {kind == Other::post         ? Transfer::Kind::post
                      : kind == Other::collective ? Transfer::Kind::collective
                      : kind == Other::send || kind == Other::sends_left_out
                          ? Transfer::Kind::send
                          : Transfer::Kind::receive,
                      record_.transfer.communicator,
                      static_cast<std::int32_t>(numbers[2]),
                      static_cast<std::int32_t>(numbers[3]),
                      size_in(numbers[4]),
                      numbers[0],
                      static_cast<std::uint32_t>(numbers[3]),
                      numbers[6],
                      size_in(numbers[5])};
  return kind != Other::collective || numbers[3] < collective_names.size();
}

bool RecordReader::named(Record::Kind kind, NameKind of, std::uint64_t name, double amount) {
  if (name >= file_.names_of(of).size()) throw Damage{"a record has a name that is not listed"};
  record_.kind = kind;
  record_.of = of;
  record_.name = static_cast<std::uint32_t>(name);
  record_.amount = amount;
  if (kind == Record::Kind::begin) ++open_;
  return true;
}

bool RecordReader::ended(std::uint64_t calls_inside) {
  if (calls_inside >= open_) throw Damage{"a call ends that has not begun"};
  record_.kind = Record::Kind::end;
  record_.depth = --open_ - calls_inside;
  return true;
}

}  // namespace flopwatch::impl::timeline
