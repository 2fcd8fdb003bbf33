#include "readers/rank_merge.hpp"

#include <algorithm>
#include <utility>

#include "profile/merge.hpp"
#include "profile/printable.hpp"
#include "readers/path.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

namespace fs = std::filesystem;

// Merges like sizes, so that the work grows as n log n.
class Merger {
 public:
  void add(Profile profile) {
    parts_.push_back(std::move(profile));
    while (parts_.size() > 1 && parts_[parts_.size() - 2].ranks() <= parts_.back().ranks())
      join_last_two();
  }

  Profile whole() && {
    while (parts_.size() > 1) join_last_two();
    return std::move(parts_.front());
  }

 private:
  void join_last_two() {
    // Unlike a rank, the command has the memory to itself.
    constexpr Budget budget = Budget::of_cells(1 << 20);
    Profile last = std::move(parts_.back());
    parts_.pop_back();
    parts_.back() = merge(std::move(parts_.back()), std::move(last), budget);
  }

  std::vector<Profile> parts_;
};

// Of ranks whose files have no state, since they finished, beside others that have one.
void add_missing_states(Profile& whole, const std::vector<Rank>& finished) {
  if (whole.states.empty()) return;
  RankState state = whole.states.front();
  state.ending = Ending::finished;
  state.signal.clear();
  state.threads = {ThreadState{}};
  for (const Rank rank : finished) whole.states.emplace_back(state).rank = rank;
  std::sort(whole.states.begin(), whole.states.end(),
            [](const RankState& a, const RankState& b) { return a.rank < b.rank; });
}

}  // namespace

Profile read_whole_file(const fs::path& file) {
  return read_file(file, {}, [](std::uint64_t, std::uint64_t) {});
}

void for_each_rank_file(const FilesByRank& files, const ReadOptions& options,
                        const std::function<void(Rank, const fs::path&)>& read) {
  std::size_t failures = 0;
  for (const auto& [rank, file] : files) {
    try {
      read(rank, file);
    } catch (const ReadError& error) {
      options.warn(
          ReadError{printable(file.filename().native()) + " is left out: " + error.what()});
      ++failures;
    }
  }
  if (failures == files.size()) throw ReadError{"none of its snapshots can be read"};
}

Profile merge_rank_files(const FilesByRank& files, const ReadOptions& options,
                         const Progress& progress,
                         const std::function<void(Rank, Profile&)>& check) {
  Merger merger;
  std::vector<Rank> finished;
  std::uint64_t bytes = 0;
  std::uint64_t files_read = 0;
  for_each_rank_file(files, options, [&](Rank rank, const fs::path& file) {
    Profile profile = read_whole_file(file);
    check(rank, profile);
    if (profile.ranks() != 1 || profile.total.first_rank() != rank || profile.bin_width != 1)
      throw ReadError{"it has the figures of other ranks"};
    if (profile.states.empty()) finished.push_back(rank);
    merger.add(std::move(profile));
    std::error_code error;
    if (const auto size = fs::file_size(file, error); !error) bytes += size;
    progress(bytes, bytes / ++files_read * files.size());
  });
  Profile whole = std::move(merger).whole();
  add_missing_states(whole, finished);
  return whole;
}

void look_at_now(RankState& state) {
  static const std::string own_space = process_space();
  state.age = std::max(seconds_since_1970() - state.taken, 0.0);
  state.process_is_gone = state.ending == Ending::none && !own_space.empty() &&
                          state.origin.process_space == own_space &&
                          has_ended(state.origin.process);
}

}  // namespace flopwatch::impl
