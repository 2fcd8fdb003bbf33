#include "reports/resources.hpp"

#include <array>

#include "analysis/wording.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::size_t most_resource_rows = 5;
constexpr std::array<std::string_view, size_classes> size_class_names{
    "< 100 B", "< 1 kB", "< 10 kB", "< 100 kB", "< 1 MB", "< 10 MB", ">= 10 MB"};

std::string_view usual_size(const FileUse& file) {
  std::size_t usual = 0;
  for (std::size_t each = 1; each < size_classes; ++each) {
    if (file.calls_in(each) > file.calls_in(usual)) usual = each;
  }
  return file.calls() > 0 ? size_class_names[usual] : "";
}

std::string calls_by_size(std::string_view title, double bytes, const std::vector<double>& calls) {
  std::vector<std::string> parts;
  for (std::size_t each = 0; each < std::min(calls.size(), size_classes); ++each) {
    if (calls[each] > 0)
      parts.push_back(formatted("{} of {}", say::number(calls[each]), size_class_names[each]));
  }
  return parts.empty()
             ? ""
             : formatted(" {} {}, in calls: {}.", title, say::bytes(bytes), say::list(parts));
}

std::string bytes_or_blank(double bytes) { return bytes > 0 ? say::bytes(bytes) : ""; }

std::string share_waiting_in(const ParallelRegion& region) {
  return region.has_tasks ? "n/a" : say::share(1 - quotient(region.mean_work, region.seconds));
}

}  // namespace

std::string shown_name(const FileUse& file) {
  return file.name.empty() ? "(other files)" : printable(file.name);
}

std::string shown_name(const ParallelRegion& region) {
  return region.name.empty() ? "(other regions)" : printable(region.name);
}

std::string details_of(const FileUse& file) {
  return formatted("{} on rank {}, and {} on {} together, with {} and {}.{}{}",
                   say::duration(file.most_seconds), file.slowest_rank, say::duration(file.seconds),
                   counted(file.ranks, "rank"), counted(file.opens, "open"),
                   counted(file.syncs, "sync"), calls_by_size("Read", file.read_bytes, file.reads),
                   calls_by_size("Written", file.written_bytes, file.writes));
}

std::string details_of(const ParallelRegion& region) {
  constexpr std::size_t most_threads = 64;
  const std::string head = formatted(
      "{} in {} on each of {}, with up to {}.", say::duration(region.seconds / region.ranks),
      counted(region.calls / region.ranks, "call"), counted(region.ranks, "rank"),
      counted(region.threads, "thread"));
  if (region.has_tasks) return head + " It has tasks, so waiting cannot be told from work.";
  std::vector<std::string> works;
  works.reserve(region.work_by_thread.size());
  for (const double work : region.work_by_thread)
    works.push_back(say::duration(work / region.ranks));
  if (works.size() > most_threads) {
    works.resize(most_threads);
    works.emplace_back("more");
  }
  return formatted("{} They wait for {} of that, and work for {}.", head, share_waiting_in(region),
                   say::list(works));
}

std::string leading_files(const Profile& profile, const Style& style) {
  Table table{{"File", "Time", "Run", "Read", "Written", "Calls", "Mostly", "Ranks"}};
  std::size_t rows = 0;
  for (const FileUse& file : profile.files) {
    const double share = file.most_seconds / run_seconds(profile);
    if (!(share >= 0.01) || ++rows > most_resource_rows) continue;
    table.add({shortened(shown_name(file), std::max<std::size_t>(style.width, 78) - 64),
               say::duration(file.most_seconds), say::share(share), bytes_or_blank(file.read_bytes),
               bytes_or_blank(file.written_bytes), say::number(file.calls()),
               std::string{usual_size(file)}, say::whole(file.ranks)});
  }
  return table.empty() ? "" : '\n' + style.with_bold_heading(table.text());
}

std::string leading_regions(const Profile& profile, const Style& style) {
  Table table{{"Parallel region", "Time", "Run", "Calls", "Threads", "Waiting"}};
  std::size_t rows = 0;
  for (const ParallelRegion& region : profile.regions) {
    const double seconds = region.seconds / region.ranks;
    const double share = seconds / run_seconds(profile);
    if (!(share >= 0.01) || ++rows > most_resource_rows) continue;
    table.add({shortened(shown_name(region), style.width / 3), say::duration(seconds),
               say::share(share), say::number(region.calls / region.ranks),
               say::whole(region.threads), share_waiting_in(region)});
  }
  return table.empty() ? "" : '\n' + style.with_bold_heading(table.text());
}

}  // namespace flopwatch::impl
