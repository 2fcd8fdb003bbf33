// Versions 1 and 2 are read alike: a file that the other one has is simply not there.
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "features/system/kernel.hpp"
#include "profile/numbers.hpp"
#include "profile/unknown.hpp"
#include "runtime/option_spec.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl::kernel {
namespace {

using std::filesystem::path;

// Version 2 lists no controllers.
bool has_controller(const std::string& list, const std::string& controller) {
  return controller.empty() ? list.empty() : std::ranges::count(split(list, ','), controller) > 0;
}

// A line is "4:cpu,cpuacct:/slurm/job_7".
path group_for(const std::string& controller, const std::string& groups) {
  for (const std::string& line : split(groups, '\n')) {
    const Words parts = split(line, ':');
    if (parts.size() >= 3 && has_controller(parts[1], controller))
      return line.substr(parts[0].size() + parts[1].size() + 2);
  }
  return {};
}

// The group's own folder and those above it. In a container, only a part of the tree is mounted.
std::vector<path> folders_for(const std::string& controller, const std::string& groups,
                              const Words& mounts) {
  const path group = group_for(controller, groups);
  for (const std::string& line : mounts) {
    if (line.find(controller.empty() ? " - cgroup2 " : " - cgroup ") == std::string::npos) continue;
    const Words words = split(line, ' ');
    if (words.size() < 5 || !(controller.empty() || has_controller(words.back(), controller)))
      continue;
    const path inside = group.lexically_relative(words[3]);
    if (inside.empty() || *inside.begin() == "..") continue;
    std::vector<path> folders{words[4]};
    for (const path& step : inside) {
      if (step != ".") folders.push_back(folders.back() / step);
    }
    return folders;
  }
  return {};
}

// "max" is unknown.
double number_in(const path& file, std::size_t place = 0) {
  const Words words = split(split(text_of_file(file), '\n').front(), ' ');
  return place < words.size() ? number_from(words[place]).value_or(unknown) : unknown;
}

// Version 1 writes -1 or nearly 2^63 for no limit.
void tighten(Allowance& allowance, const path& folder, double amount) {
  struct stat status {};
  if (amount > 0 && amount < 1e18 && (allowance.group == 0 || amount < allowance.amount) &&
      stat(folder.c_str(), &status) == 0)
    allowance = {static_cast<std::int64_t>(status.st_ino % INT64_MAX), amount};
}

}  // namespace

Limits limits_of(const std::string& groups, const std::string& mounts) {
  const Words lines = split(mounts, '\n');
  Limits limits;
  for (const path& folder : folders_for("", groups, lines)) {
    tighten(limits.cores, folder, number_in(folder / "cpu.max") / number_in(folder / "cpu.max", 1));
    tighten(limits.memory, folder, number_in(folder / "memory.max"));
  }
  for (const path& folder : folders_for("cpu", groups, lines)) {
    tighten(limits.cores, folder,
            number_in(folder / "cpu.cfs_quota_us") / number_in(folder / "cpu.cfs_period_us"));
  }
  for (const path& folder : folders_for("memory", groups, lines))
    tighten(limits.memory, folder, number_in(folder / "memory.limit_in_bytes"));
  return limits;
}

}  // namespace flopwatch::impl::kernel
