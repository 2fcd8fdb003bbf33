// The first pass over a job's files: all that must be known before any of it can be drawn.
#pragma once

#include <bitset>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "features/timeline/command/transfer_matcher.hpp"
#include "system/rank_files.hpp"

namespace flopwatch::impl::timeline {

class TicketSet {
 public:
  void add(Ticket ticket) { pages_[ticket / page].set(ticket % page / ticket_step); }
  bool contains(Ticket ticket) const {
    const auto found = pages_.find(ticket / page);
    return found != pages_.end() && found->second[ticket % page / ticket_step];
  }

 private:
  static constexpr Ticket page = 2048;
  std::unordered_map<Ticket, std::bitset<page / ticket_step>> pages_;
};

struct IndexedRank {
  std::filesystem::path path;
  std::uint64_t size;  // what was read of it; a running job adds more
  Identity identity;
  Progress progress;
  RankClock clock;
  Nanoseconds end = 0;  // the clock's estimate
  bool has_stopped_early = false;
  std::string damage{};    // empty if there is none
  TicketSet long_posts{};  // a matching probe can be where a receive waits
  TicketSet shown{};       // the transfers that the cut leaves, with all that belongs to them
};

using Warn = std::function<void(const std::string&)>;
// Is told how many of the files' bytes have been dealt with.
using ReportProgress = std::function<void(std::uint64_t)>;

class JobIndex {
 public:
  // A file that cannot be read is left out with a warning. If the cut leaves nothing, it throws
  // std::runtime_error. The job's time starts with the first rank, whatever the cut.
  JobIndex(const FilesByRank& files, Cut its_cut, const Scratch& scratch, const Warn& warn,
           const ReportProgress& report_progress);

  // Those that are shown. None arrives before it left, on the ranks' corrected clocks.
  void for_each_message(const std::function<void(const Message&)>& visit);
  const CommunicatorTable& communicator_table() const { return matcher_.communicator_table(); }
  double clock_error_in_seconds() const;

  Cut cut;  // it ends with the job at the latest
  std::map<Rank, IndexedRank> ranks;
  Nanoseconds zero_since_1970 = INT64_MAX;
  std::uint64_t messages_shown = 0;
  std::uint64_t ends_without_partner = 0;

 private:
  void read_transfers(Rank rank, IndexedRank& indexed, const ReportProgress& report_progress);
  bool is_plausible(const Message& message) const;
  Nanoseconds lateness(const Message& message) const;
  void restore_causality(const Scratch& scratch);
  bool is_within_cut(const Endpoint& part, Nanoseconds estimate) const;
  bool is_long(const Endpoint& part) const;
  bool is_shown(const Message& message) const;
  void choose_transfers();

  TransferMatcher matcher_;
};

}  // namespace flopwatch::impl::timeline
