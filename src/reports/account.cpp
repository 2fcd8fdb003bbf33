#include "reports/account.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/account.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

// Rounding the ends, and not the lengths, keeps the bar's width.
std::string bar_of(const std::vector<ShownPart>& parts, std::size_t width) {
  std::string bar;
  double so_far = 0;
  for (const ShownPart& each : parts) {
    so_far += each.share;
    bar.resize(static_cast<std::size_t>(std::lround(so_far * static_cast<double>(width))),
               each.mark);
  }
  return bar;
}

// The key's entries are not broken.
std::string key_of(const std::vector<ShownPart>& parts, std::size_t width, bool are_means) {
  std::string lines;
  std::string line;
  const auto add = [&](const std::string& entry) {
    if (line.size() + entry.size() > width) lines += std::exchange(line, "") + '\n';
    line += entry;
  };
  for (const ShownPart& each : parts) {
    if (each.share >= 0.005)
      add(formatted("  {} {} {}", each.mark, each.label, say::share(each.share)));
  }
  if (are_means) add("  (means over ranks)");
  return lines + line + '\n';
}

std::string sentence_on_hosts(const Profile& profile) {
  if (profile.hosts.empty()) return {};
  const Host& fullest = *std::ranges::max_element(profile.hosts, {}, [](const Host& host) {
    return known_or(host.peak_resident / host.memory_limit(), 0);
  });
  const std::string which =
      profile.hosts.size() > 1 ? formatted(", the fullest of {} hosts,", profile.hosts.size()) : "";
  std::string text = formatted("Host {}{} has {}.", quote(fullest.name), which, use_of(fullest));
  if (const Spread peak = Row{profile}[metric::peak_resident]; profile.ranks() > 1 && peak.max > 0)
    text += formatted(" Rank {} takes most, {}.", peak.max_rank, say::bytes(peak.max));
  return text;
}

}  // namespace

std::vector<ShownPart> parts_to_show(bool tells_waiting) {
  return {{part::start_up, "start-up", '>'},
          {part::compute, "computing", '#'},
          {part::mpi_wait, "waiting in MPI", 'w'},
          {part::mpi_transfer, "transfer", 't'},
          {part::mpi, tells_waiting ? "other MPI" : "in MPI", '='},
          {part::io, "in files", '+'},
          {part::thread_wait, "waiting for threads", '-'},
          {part::beside_threads, "asleep while threads work", '~'},
          {part::no_core, "waiting for a core", '!'},
          {part::blocked, "asleep", '.'},
          {part::shut_down, "shut-down", '<'},
          {part::rest, "unknown", '?'}};
}

std::vector<ShownPart> shown_parts(const Profile& profile) {
  const std::vector<AccountPart> account = account_of(profile);
  const double whole = run_seconds(profile);
  if (!is_known(seconds_of(account, part::compute)) || !(whole > 0 && std::isfinite(whole)))
    return {};
  std::vector<ShownPart> parts = parts_to_show(is_known(seconds_of(account, part::mpi_wait)));
  for (ShownPart& each : parts) {
    each.seconds = seconds_of(account, each.name);
    each.share = each.seconds / whole;
  }
  std::erase_if(parts, [](const ShownPart& each) { return !(each.seconds > 0); });
  return parts;
}

std::string use_of(const Host& host) {
  std::string text = counted(host.busy_threads, "busy thread");
  if (const auto cpus = static_cast<double>(count_of_cpus(host.cpus)); cpus > 0)
    text += " on " + counted(cpus, "CPU");
  if (std::isfinite(host.cpu_quota()))
    text += formatted(", with a quota of {}", say::number(host.cpu_quota()));
  if (host.peak_resident > 0) {
    text += formatted(", and memory peaks at {}", say::bytes(host.peak_resident));
    if (std::isfinite(host.memory_limit())) text += " of " + say::bytes(host.memory_limit());
  }
  return text;
}

std::string account_text(const Profile& profile, const Style& style) {
  std::string out;
  if (const std::vector<ShownPart> parts = shown_parts(profile); !parts.empty())
    out = "  " + bar_of(parts, std::clamp<std::size_t>(style.width, 12, 102) - 4) + '\n' +
          key_of(parts, style.width, profile.ranks() > 1);
  if (const std::string hosts = sentence_on_hosts(profile); !hosts.empty())
    out += wrapped("  " + hosts, style.width, 2);
  return out.empty() ? out : '\n' + out;
}

}  // namespace flopwatch::impl
