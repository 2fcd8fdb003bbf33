#include "features/timeline/command/replay.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>

#include "profile/formatted.hpp"
#include "profile/profile.hpp"

namespace flopwatch::impl::timeline {
namespace {

class Labels {
 public:
  const Label& of(NameKind kind, const Name& name) {
    const auto number = static_cast<std::uint32_t>(all_.size());
    return all_.try_emplace({kind, name.text, name.detail}, Label{number, kind, name})
        .first->second;
  }

  void turn_to(const RankFile& file) {
    file_ = &file;
    for (std::size_t kind = 0; kind < name_kinds; ++kind)
      in_file_[kind].assign(file.names_of(static_cast<NameKind>(kind)).size(), nullptr);
  }
  const Label& of(const Record& record) {
    const Label*& label = in_file_[static_cast<std::size_t>(record.of)][record.name];
    if (label == nullptr) label = &of(record.of, file_->names_of(record.of)[record.name]);
    return *label;
  }

 private:
  std::map<std::tuple<NameKind, std::string, std::string>, Label> all_;
  const RankFile* file_ = nullptr;
  std::array<std::vector<const Label*>, name_kinds> in_file_;
};

// What only a call's end can tell, by the order of the begins: two bits a call.
struct CallFlags {
  std::vector<bool> is_cut_out;
  std::vector<bool> overlaps;  // it ends before a call that began inside it
};

CallFlags look_ahead(RecordReader reader, const IndexedRank& rank, const Cut& cut) {
  struct BegunCall {
    std::size_t number;
    std::int64_t ticks;
    bool has_shown_transfer;
  };
  CallFlags flags;
  std::vector<BegunCall> open;
  while (const Record* const record = reader.next()) {
    if (record->kind == Record::Kind::begin) {
      open.push_back({flags.overlaps.size(), record->ticks, false});
      flags.overlaps.push_back(false);
      flags.is_cut_out.push_back(false);
    } else if (record->kind == Record::Kind::transfer && !open.empty()) {
      open.back().has_shown_transfer |= rank.shown.contains(record->transfer.ticket);
    } else if (record->kind == Record::Kind::end) {
      const BegunCall& call = open[record->depth];
      const Nanoseconds begin = rank.clock.at(call.ticks);
      const Nanoseconds end = rank.clock.at(record->ticks);
      flags.is_cut_out[call.number] = end < cut.from || begin > cut.to ||
                                      (end - begin < cut.shortest && !call.has_shown_transfer);
      flags.overlaps[call.number] = record->depth + 1 < open.size();
      open.erase(open.begin() + static_cast<std::ptrdiff_t>(record->depth));
    }
  }
  return flags;
}

struct ReplayState {
  const Cut& cut;
  TraceWriter& writer;
  Labels labels{};
  std::uint32_t tracks = 0;
  std::uint64_t slices = 0;
};

class ThreadReplay {
 public:
  ThreadReplay(ReplayState& state, const IndexedRank& rank, std::uint32_t slot, CallFlags flags)
      : state_{state},
        writer_{state.writer},
        rank_{rank},
        slot_{slot},
        flags_{std::move(flags)},
        own_track_{add_track("")},
        last_{rank.clock.at(0)} {}

  void take(const Record& record) {
    const Nanoseconds time = rank_.clock.at(record.ticks);
    if (record.kind == Record::Kind::wait) return wait(rank_.clock.at(record.since), time);
    if (record.kind == Record::Kind::begin) begin(state_.labels.of(record), time);
    if (record.kind == Record::Kind::end) end(record, time);
    if (record.kind == Record::Kind::work) work(state_.labels.of(record), record.amount, time);
    if (record.kind == Record::Kind::sample && time == within_cut(time))
      writer_.sample(state_.labels.of(record), time, record.amount);
    if (record.kind == Record::Kind::transfer && rank_.shown.contains(record.transfer.ticket))
      writer_.transfer(record.transfer, within_cut(rank_.clock.at(record.since)), within_cut(time));
  }

 private:
  static constexpr std::uint32_t no_track = UINT32_MAX;

  struct OpenSlice {
    const Label* label;
    Nanoseconds begin;
    std::uint32_t track;
    std::vector<std::pair<const Label*, double>> own_work;
  };

  Nanoseconds within_cut(Nanoseconds time) const {
    return std::clamp(time, state_.cut.from, state_.cut.to);
  }

  std::uint32_t add_track(std::string_view purpose) {
    const std::string thread = slot_ == 0 ? "main thread" : formatted("thread {}", slot_);
    writer_.add_track(slot_, {state_.tracks, thread + std::string{purpose}, purpose.empty()});
    return state_.tracks++;
  }

  std::uint32_t take_side_track() {
    if (free_tracks_.empty()) return add_track(", overlapping");
    return free_tracks_.extract(free_tracks_.begin()).value();
  }

  void begin(const Label& label, Nanoseconds time) {
    const std::size_t number = begun_++;
    const std::uint32_t track = flags_.is_cut_out.at(number) ? no_track
                                : flags_.overlaps[number]    ? take_side_track()
                                                             : own_track_;
    if (track != no_track) writer_.enter(track, label, within_cut(time));
    open_.push_back({&label, time, track, {}});
    last_ = time;
  }

  void end(const Record& record, Nanoseconds time) {
    const OpenSlice& call = open_[record.depth];
    for (const auto& [metric, amount] : call.own_work)
      writer_.spread_work(*metric, amount, call.begin, time);
    if (call.track != no_track) {
      // Stages are left open by many a program that finishes.
      const bool is_cut_short = record.is_cut_short && call.label->kind == NameKind::event;
      writer_.leave(call.track,
                    {*call.label, within_cut(call.begin), within_cut(time), is_cut_short});
      ++state_.slices;
      if (call.track != own_track_) free_tracks_.insert(call.track);
    }
    open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(record.depth));
    last_ = time;
  }

  // A program logs work before it, after it or on the way, so it belongs to the whole of the event.
  void work(const Label& metric, double amount, Nanoseconds time) {
    writer_.log_work(metric, amount);
    if (open_.empty() || open_.back().label->kind == NameKind::stage)
      return writer_.spread_work(metric, amount, last_, time);
    auto& own = open_.back().own_work;
    const auto earlier = std::find_if(own.begin(), own.end(),
                                      [&](const auto& each) { return each.first == &metric; });
    (earlier != own.end() ? *earlier : own.emplace_back(&metric, 0)).second += amount;
  }

  void wait(Nanoseconds from, Nanoseconds to) {
    from = within_cut(std::max(from, waited_until_));
    to = within_cut(to);
    if (to - from < std::max<Nanoseconds>(state_.cut.shortest, 1)) return;
    if (wait_track_ == no_track) wait_track_ = add_track(", waiting for the disk");
    const Label& label =
        state_.labels.of(NameKind::event, {"Waiting for the timeline to be written", "flopwatch"});
    writer_.enter(wait_track_, label, from);
    writer_.leave(wait_track_, {label, from, waited_until_ = to, false});
  }

  ReplayState& state_;
  TraceWriter& writer_;
  const IndexedRank& rank_;
  std::uint32_t slot_;
  CallFlags flags_;
  std::uint32_t own_track_;
  std::uint32_t wait_track_ = no_track;
  std::set<std::uint32_t> free_tracks_;
  std::vector<OpenSlice> open_;
  std::size_t begun_ = 0;
  Nanoseconds last_;  // the latest begin or end
  Nanoseconds waited_until_ = 0;
};

}  // namespace

bool Label::is_mpi_call() const { return kind == NameKind::event && name.detail == mpi_class; }

std::uint64_t replay(const JobIndex& index, TraceWriter& writer,
                     const ReportProgress& report_progress) {
  ReplayState state{index.cut, writer};
  std::uint64_t done = 0;
  for (const auto& [rank, indexed] : index.ranks) {
    RankFile file{indexed.path, indexed.size};
    state.labels.turn_to(file);
    writer.begin_rank(rank, indexed);
    file.threads.try_emplace(0);  // each rank has a main thread, if only an idle one
    for (const auto& [slot, extents] : file.threads) {
      ThreadReplay thread{state, indexed, slot, look_ahead({file, slot}, indexed, index.cut)};
      RecordReader reader{file, slot};
      for (std::uint64_t told = 0; const Record* const record = reader.next();) {
        thread.take(*record);
        if (std::exchange(told, reader.bytes_read()) != reader.bytes_read())
          report_progress(done + told);
      }
      writer.end_thread();
      done += reader.bytes_read();
    }
    writer.end_rank();
  }
  writer.finish();
  return state.slices;
}

}  // namespace flopwatch::impl::timeline
