// Time that goes to reading and writing files.
#include "analysis/rules.hpp"

#include <algorithm>

#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::rules {
namespace {

// The file that has nearly all of some seconds, or else all files as one.
struct FilesInQuestion : FileUse {
  FilesInQuestion(const std::vector<FileUse>& files, double FileUse::*part)
      : FileUse{sum_of(files)} {
    const auto most = std::ranges::max_element(files, {}, part);
    const double share =
        most != files.end() && !most->name.empty() ? (*most).*part / this->*part : 0;
    is_one = share > 0.75;
    if (is_one) static_cast<FileUse&>(*this) = *most;
    name = share > 0.1 ? most->name : "";
  }

  std::string words() const {
    return name.empty() ? "many files" : (is_one ? "" : "files such as ") + quote(name);
  }
  bool is_of_one_rank() const { return is_one && ranks == 1; }

  bool is_one;
};

std::string traffic_of(const FileUse& file) {
  std::vector<std::string> parts;
  if (file.written_bytes > 0) parts.push_back(say::bytes(file.written_bytes) + " written");
  if (file.read_bytes > 0) parts.push_back(say::bytes(file.read_bytes) + " read");
  if (file.opens > 10 * file.ranks) parts.push_back(say::number(file.opens) + " opens");
  if (file.syncs > 10 * file.ranks) parts.push_back(say::number(file.syncs) + " syncs");
  return parts.empty() ? "no bytes moved" : say::list(parts);
}

// Of the slowest rank. Other threads' calls count for as long as the main thread did nothing.
double seconds_in_files(const RunContext& context) {
  const double of_others = sum_of(context.profile.files).seconds / context.profile.ranks() -
                           context.run.mean(metric::io_time);
  const double idle = known_or(seconds_of(context.account, part::thread_wait), 0) +
                      known_or(seconds_of(context.account, part::beside_threads), 0) +
                      known_or(seconds_of(context.account, part::blocked), 0);
  return context.run[metric::io_time].max + std::min(std::max(of_others, 0.0), idle);
}

// The slowest rank is taken to have the job's mix of calls.
double seconds_in_small_calls(const RunContext& context) {
  const FileUse all = sum_of(context.profile.files);
  if (all.calls_below(small_size_classes) < 1000 || !(all.seconds > 0)) return 0;
  return seconds_in_files(context) * all.small_seconds / all.seconds;
}

// What sharing the I/O out would save, if few ranks do it while others are in MPI.
double seconds_in_serial_io(const RunContext& context) {
  const Row& run = context.run;
  const double excess = run[metric::io_time].max - run.mean(metric::io_time);
  const double waited = mpi_seconds_of(context.profile) - run.mean(metric::mpi_io_time);
  return excess > 0.45 * run[metric::io_time].max && waited > excess / 2 ? excess : 0;
}

std::vector<CodePlace> users_of_files(const Stacks& stacks) {
  const std::vector<SampledSleep::Kind> kinds = kinds_of_calls(stacks);
  return places_of(stacks, [&](const StackNode& node) {
    const bool is_of_files = kinds[static_cast<std::size_t>(&node - stacks.nodes.data())] ==
                                 &SampledSleep::in_file_calls ||
                             stacks.scope_of(node).name.starts_with("MPI_File_");
    return is_of_files ? node.own.seconds : 0;
  });
}

Finding file_finding(const RunContext& context, const FileUse& file, Finding finding) {
  context.locate(finding, metric::io_time);
  finding.file = file.name;
  place_in(finding, users_of_files(context.profile.stacks));
  const Rank slowest = context.run[metric::io_time].max_rank;
  if (seconds_in_serial_io(context) > 0 && slowest != unknown_rank)
    finding.ranks.add(slowest, slowest);
  return finding;
}

std::string who_uses(const FilesInQuestion& file, const Profile& profile) {
  return file.is_of_one_rank() && profile.ranks() > 1
             ? formatted("Rank {} alone", file.slowest_rank)
             : "The program";
}

Result small_io(const RunContext& context) {
  const double seconds = seconds_in_small_calls(context);
  if (!(seconds > 0)) return std::nullopt;
  const FilesInQuestion file{context.profile.files, &FileUse::small_seconds};
  const double small_calls = file.calls_below(small_size_classes);
  FileUse only_writes = static_cast<const FileUse&>(file);
  only_writes.reads.clear();
  const bool mostly_writes = only_writes.calls_below(small_size_classes) > small_calls / 2;
  const std::string size = small_calls == file.calls()
                               ? say::bytes((file.read_bytes + file.written_bytes) / small_calls)
                           : file.calls_in(0) > 0.9 * small_calls ? "under 100 B"
                                                                  : "under 1 kB";
  const bool is_of_mpi =
      context.run[metric::mpi_io_time].sum > context.run[metric::io_time].sum / 2;
  return file_finding(
      context, file,
      {seconds,
       formatted("{} {} {}, {} at a time{}.", who_uses(file, context.profile),
                 mostly_writes ? "writes" : "reads", file.words(), size,
                 seconds_in_serial_io(context) > 0 ? ", while the rest wait" : ""),
       formatted("{} small calls take {} on all ranks together. In all, there is {}.",
                 say::number(small_calls), say::duration(file.small_seconds), traffic_of(file)),
       is_of_mpi ? "Describe each rank's pieces with a file view, and move them in one collective "
                   "call, such as MPI_File_write_at_all. In HDF5, ask for collective transfers."
       : !mostly_writes
           ? "Read a megabyte or more in one call, or through a buffered stream, and take the "
             "pieces from that."
           : "Gather the data in a buffer of a megabyte or more, and move that in one call. If a "
             "stream is flushed after every line, as by std::endl, leave that out."});
}

Result serial_io(const RunContext& context) {
  const double seconds = seconds_in_serial_io(context);
  if (!(seconds > 0.03 * run_seconds(context.profile))) return std::nullopt;
  const Spread time = context.run[metric::io_time];
  const FilesInQuestion file{context.profile.files, &FileUse::seconds};
  const std::string who = file.is_of_one_rank() ? formatted("Rank {} alone uses", file.slowest_rank)
                                                : "A few ranks use";
  return file_finding(
      context, file,
      {seconds, formatted("{} {}, while the rest wait.", who, file.words()),
       formatted("Files take {} on rank {}, and {} on average, for {}.", say::duration(time.max),
                 time.max_rank, say::duration(context.run.mean(metric::io_time)), traffic_of(file)),
       "Let all ranks read or write their own parts, as with MPI-IO or parallel HDF5, or do it "
       "less often."});
}

std::string advice_on(const FileUse& file) {
  const double without_bytes = file.seconds - file.small_seconds - file.large_seconds;
  // One sync of much data waits for the data.
  if (without_bytes < file.large_seconds || file.written_bytes > 1e7 * (file.syncs + file.opens))
    return "Move less data or do it less often, or use a faster file system, such as a scratch or "
           "local disk.";
  return file.syncs > file.opens / 10
             ? "The time is mostly in waiting for the disk to confirm. Sync less often."
             : "The time is mostly in opening and closing, or in looking for files that are not "
               "there. Use fewer files and keep them open, or shorten the paths that are searched.";
}

Result costly_io(const RunContext& context) {
  const double longest = seconds_in_files(context);
  const double seconds = longest - seconds_in_small_calls(context);
  if (seconds_in_serial_io(context) > 0 ||
      !(seconds > std::max(0.1, run_seconds(context.profile) / 10)))
    return std::nullopt;
  const FilesInQuestion file{context.profile.files, &FileUse::seconds};
  return file_finding(context, file,
                      {seconds, formatted("Much time goes to using {}.", file.words()),
                       formatted("Files take {} on the slowest rank, for {}.",
                                 say::duration(longest), traffic_of(file)),
                       advice_on(file)});
}

}  // namespace

Rules io_rules() {
  constexpr unsigned idle = from::sleep | from::threads | from::waiting | from::beside_threads;
  return {
      {"small-io", small_io, Priority::by_stake, from::files | idle, Causality::delay},
      {"serial-io", serial_io, Priority::by_stake, from::waiting, Causality::delay},
      {"io", costly_io, Priority::by_stake, from::files | idle, Causality::delay},
  };
}

}  // namespace flopwatch::impl::rules
