#include "features/live/backup.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "analysis/situation.hpp"
#include "profile/printable.hpp"
#include "runtime/core_options.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/feature.hpp"
#include "runtime/report_output.hpp"
#include "runtime/run_mode.hpp"
#include "system/rank_files.hpp"
#include "system/spool.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::backup {
namespace {

namespace fs = std::filesystem;

constexpr std::int32_t most_ranks_that_ask = 64;

bool goes_to_a_file(const View& view) { return !view.file.empty() && !is_a_device(view.file); }

// That of `flopwatch run` comes last, and is the first choice.
std::optional<fs::path> main_report(const Views& views) {
  auto chosen = std::find_if(views.rbegin(), views.rend(), [](const View& view) {
    return view.is_saved_profile() && goes_to_a_file(view);
  });
  if (chosen == views.rend()) chosen = std::find_if(views.rbegin(), views.rend(), goes_to_a_file);
  return chosen != views.rend() ? std::optional{chosen->file} : std::nullopt;
}

bool can_tell_of_failure(const View& view) {
  return !goes_to_a_file(view) || view.format->has(Format::tells_of_failure);
}

bool was_written_since(const fs::path& file, fs::file_time_type time) {
  std::error_code error;
  return fs::last_write_time(file, error) >= time && !error;
}

}  // namespace

std::optional<LivePlan> plan_for(const std::shared_ptr<const Session>& session,
                                 const Membership& member, const LivePlan* earlier) {
  const Views views = session->views();
  const auto is_thrown_away = [](const View& view) { return view.file == "/dev/null"; };
  const auto has_files = [&](const Feature* feature) { return feature->has_own_files(*session); };
  if (std::ranges::all_of(views, is_thrown_away) && std::ranges::none_of(features(), has_files))
    return std::nullopt;

  LivePlan plan = impl::plan_for(session, member, earlier);
  LivePlan::Backup& backup = *(plan.backup = LivePlan::Backup{});
  // Each rank's `flopwatch run` makes up a name, of which only rank 0's is used.
  const fs::path of_run = member.from_root().file_of_run;
  const auto report = of_run.empty() ? main_report(views) : of_run;
  backup.first_folder =
      earlier != nullptr ? earlier->backup->first_folder : absolute_path(".").parent_path();
  backup.report = report ? with_suffix(*report, member.job_suffix())
                         : backup.first_folder / ("flopwatch-" + member.name());
  backup.spare_folders = spare_folders();
  backup.is_periodic = run_mode::is_on();
  backup.has_company = member.has_peers() && member.size() > 1 && !member.is_mixed();
  backup.suffix = member.own_suffix(session->options()[option::per_rank]);
  backup.rank_suffix = member.rank_suffix();
  plan.folder = with_suffix(backup.report, snapshot_folder_ending);
  return plan;
}

bool is_needed_beside(const Views& views, const Profile& reported, bool is_to_be_merged) {
  const bool went_wrong = !reported.states.empty() || !failure_of(reported.run).empty();
  return (went_wrong && !std::all_of(views.begin(), views.end(), can_tell_of_failure)) ||
         (is_to_be_merged && std::none_of(views.begin(), views.end(), [](const View& view) {
            return view.is_saved_profile();
          }));
}

bool report_in_place_of_exit(const LivePlan& plan, const Profile& snapshot,
                             const RankState& state) {
  const bool has_finished = status_of(state) == RankStatus::finished;
  if (plan.origin.job_size != 1 && !has_finished) return false;
  Profile reported = snapshot;
  if (!has_finished) reported.states = {state};
  reported.run.exit_status = exit_status::known();
  const Views views = plan.session->views();
  Paths saved;
  const Status status = write_views(views, reported, plan.backup->suffix, saved);
  write_files_of_features(*plan.session, reported, plan.backup->rank_suffix);
  return status == FLOPWATCH_OK && !is_needed_beside(views, reported, false);
}

void tell_of_early_end(const LivePlan& plan, const LiveFile& written) {
  const fs::path marker = end_marker(written.folder(), plan.origin.job);
  if (const int file =
          open_file(marker.c_str(), O_WRONLY | O_CREAT | O_EXCL, spool::mode_for(marker));
      file >= 0) {
    close_file(file);
    const auto tell = written.folder() == plan.folder ? warn : warn_always;
    tell("the run has ended early. To see what was recorded: flopwatch view ",
         printable(written.folder().native()));
  }
  if (!plan.backup->has_company) return;

  // The others look for the marker once a second.
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 1500ms;
  std::error_code ignored;
  const auto shortly_before = fs::last_write_time(marker, ignored) - 100ms;
  const std::int32_t size = plan.origin.job_size;
  for (Rank next = 0; next < size && std::chrono::steady_clock::now() < deadline;) {
    if (size <= most_ranks_that_ask && was_written_since(written.file_of(next), shortly_before)) {
      ++next;
    } else {
      std::this_thread::sleep_for(20ms);
    }
  }
}

bool has_another_rank_ended(const LivePlan& plan) {
  return plan.backup && plan.backup->has_company && plan.origin.job_size <= most_ranks_that_ask &&
         file_version(end_marker(plan.folder, plan.origin.job).c_str()) != 0;
}

}  // namespace flopwatch::impl::backup
