#include "features/timeline/command/job_index.hpp"

#include <algorithm>
#include <utility>

#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::timeline {
namespace {

// Less than any message takes. It keeps a drifting clock from needing a step at each one.
constexpr Nanoseconds least_latency = 50;

struct MessageByTime {
  Message message;

  Nanoseconds key() const { return std::max(message.send.entered, message.receive.done); }
};

IndexedRank read_header_of(const std::filesystem::path& path) {
  const RankFile file{path};
  IndexedRank rank{path, file.size_read, file.identity, file.progress.value_or(Progress{}),
                   RankClock{file}};
  const bool is_cut_off = file.ends_inside_a_chunk && rank.progress.state == State::finished;
  if (!file.damage.empty() || is_cut_off)
    rank.damage =
        formatted("at byte {}, {}", file.size_read, is_cut_off ? "it is cut off" : file.damage);
  return rank;
}

}  // namespace

JobIndex::JobIndex(const FilesByRank& files, Cut its_cut, const Scratch& scratch, const Warn& warn,
                   const ReportProgress& report_progress)
    : cut{std::move(its_cut)}, matcher_{scratch} {
  for (const auto& [rank, path] : files) {
    const bool is_wanted = !cut.ranks || cut.ranks->contains(rank);
    try {
      IndexedRank indexed = read_header_of(path);
      zero_since_1970 = std::min(zero_since_1970, indexed.clock.estimate(0));
      if (is_wanted) ranks.emplace(rank, std::move(indexed));
    } catch (const Damage& problem) {
      if (is_wanted) warn(printable(path.filename().native()) + " is left out: " + problem.what());
    }
  }
  if (ranks.empty()) throw std::runtime_error{"none of its files can be read"};

  std::uint64_t done = 0;
  for (auto& [rank, indexed] : ranks) {
    indexed.clock.count_from(zero_since_1970);
    read_transfers(rank, indexed, [&](std::uint64_t bytes) { report_progress(done + bytes); });
    done += indexed.size;
  }
  restore_causality(scratch);

  Nanoseconds end = 0;
  for (const auto& [rank, indexed] : ranks)
    end = std::max(end, indexed.clock.corrected(indexed.end));
  if (cut.from > end)
    throw std::runtime_error{formatted("it lasts only {:g} s, so nothing is left from {:g} s on",
                                       1e-9 * static_cast<double>(end),
                                       1e-9 * static_cast<double>(cut.from))};
  cut.to = std::min(cut.to, end);
  choose_transfers();
}

void JobIndex::read_transfers(Rank rank, IndexedRank& indexed,
                              const ReportProgress& report_progress) {
  RankFile file{indexed.path, indexed.size};
  std::uint64_t done = 0;
  std::int64_t last = file.ticks_covered();
  for (const auto& [slot, extents] : file.threads) {
    RecordReader reader{file, slot};
    for (std::uint64_t told = 0; const Record* const record = reader.next();) {
      last = std::max(last, record->ticks);
      if (record->kind == Record::Kind::transfer || record->kind == Record::Kind::left_out) {
        const Endpoint part{rank, slot, record->transfer.ticket,
                            indexed.clock.estimate(record->since),
                            indexed.clock.estimate(record->ticks)};
        matcher_.add(*record, part);
        if (record->transfer.kind == Transfer::Kind::post && cut.shortest > 0 &&
            part.done - part.entered >= cut.shortest)
          indexed.long_posts.add(part.ticket);
      }
      if (std::exchange(told, reader.bytes_read()) != reader.bytes_read())
        report_progress(done + told);
    }
    done += reader.bytes_read();
    indexed.has_stopped_early |= reader.has_stopped_early();
    if (indexed.damage.empty() && !reader.damage().empty())
      indexed.damage = formatted("in thread {}, {}", slot, reader.damage());
  }
  indexed.end = indexed.clock.estimate(last);
}

// If it arrives earlier than the clocks can explain, the counting has gone out of step, as when a
// timeline starts with messages under way.
bool JobIndex::is_plausible(const Message& message) const {
  const double early = 1e-9 * static_cast<double>(message.send.entered - message.receive.done);
  if (early <= 1e-6) return true;
  const RankClock& sender = ranks.at(message.send.rank).clock;
  const RankClock& receiver = ranks.at(message.receive.rank).clock;
  if (sender.is_same_as(receiver) || message.send.rank == message.receive.rank) return false;
  const double seconds = 1e-9 * static_cast<double>(message.receive.done);
  if (std::min(sender.times_aligned(), receiver.times_aligned()) < 2)
    return early < 60 + 0.1 * seconds;
  return early < sender.error_in_seconds() + receiver.error_in_seconds() + 1e-3 + 1e-4 * seconds;
}

Nanoseconds JobIndex::lateness(const Message& message) const {
  return ranks.at(message.send.rank).clock.corrected(message.send.entered) -
         ranks.at(message.receive.rank).clock.corrected(message.receive.done);
}

// A rank that gets a message too early has its clock put forward, inside the call that receives.
// That can make its own messages early, so this goes through them in order, and again if need be.
void JobIndex::restore_causality(const Scratch& scratch) {
  bool any_is_early = false;
  matcher_.for_each_message([&](const Message& message) {
    any_is_early |= message.send.entered > message.receive.done && is_plausible(message);
  });
  if (!any_is_early) return;

  ExternalSorter<MessageByTime> by_time{scratch};
  matcher_.for_each_message([&](const Message& message) {
    if (is_plausible(message)) by_time.add({message});
  });
  constexpr int most_passes = 16;
  for (int pass = 0; pass < most_passes && std::exchange(any_is_early, false); ++pass) {
    for (ExternalSorter<MessageByTime>::Reader reader{by_time}; !reader.empty(); reader.pop()) {
      const Message& message = reader.front().message;
      const Nanoseconds early = lateness(message);
      if (early <= 0) continue;
      RankClock& clock = ranks.at(message.receive.rank).clock;
      const Nanoseconds arrival = message.receive.done;
      clock.delay_from(arrival, std::min(clock.corrected(arrival) - arrival + early + least_latency,
                                         Nanoseconds{1} << 58));
      any_is_early = true;
    }
  }
}

bool JobIndex::is_within_cut(const Endpoint& part, Nanoseconds estimate) const {
  const Nanoseconds time = ranks.at(part.rank).clock.corrected(estimate);
  return cut.from <= time && time <= cut.to;
}

bool JobIndex::is_long(const Endpoint& part) const {
  return part.done - part.entered >= cut.shortest ||
         ranks.at(part.rank).long_posts.contains(part.ticket);
}

// If one end is long, the other is what it waited for.
bool JobIndex::is_shown(const Message& message) const {
  return is_within_cut(message.send, message.send.entered) &&
         is_within_cut(message.receive, message.receive.done) &&
         (is_long(message.send) || is_long(message.receive));
}

void JobIndex::choose_transfers() {
  const auto show = [this](const Endpoint& part) { ranks.at(part.rank).shown.add(part.ticket); };
  ends_without_partner = matcher_.ends_of_messages();
  matcher_.for_each_message([&](const Message& message) {
    if (!is_plausible(message) || lateness(message) > 0) return;
    ends_without_partner -= 2;
    if (!is_shown(message)) return;
    ++messages_shown;
    show(message.send);
    show(message.receive);
  });
  matcher_.for_each_collective([&](const std::vector<Endpoint>& parts) {
    const auto is_whole = [this](const Endpoint& part) {
      return is_within_cut(part, part.entered) && is_within_cut(part, part.done);
    };
    if (std::all_of(parts.begin(), parts.end(), is_whole) &&
        std::any_of(parts.begin(), parts.end(),
                    [this](const Endpoint& part) { return is_long(part); }))
      std::for_each(parts.begin(), parts.end(), show);
  });
}

void JobIndex::for_each_message(const std::function<void(const Message&)>& visit) {
  matcher_.for_each_message([&](const Message& message) {
    if (ranks.at(message.send.rank).shown.contains(message.send.ticket)) visit(message);
  });
}

double JobIndex::clock_error_in_seconds() const {
  double error = 0;
  for (const auto& [rank, indexed] : ranks)
    error = std::max(error, indexed.clock.error_in_seconds() +
                                1e-9 * static_cast<double>(indexed.clock.greatest_delay()));
  return error;
}

}  // namespace flopwatch::impl::timeline
