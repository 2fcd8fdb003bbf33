#include "features/openmp/region_counter.hpp"

#include <filesystem>
#include <map>

#include "profile/costliest.hpp"
#include "profile/formatted.hpp"
#include "profile/function_name.hpp"
#include "system/elf_file.hpp"
#include "system/files.hpp"

namespace flopwatch::impl::openmp {

// The library may be unloaded or rebuilt before a report needs the name.
RegionCounter::Region::Region(Address code) {
  const auto object = LoadedObject::holding(code);
  if (!object) return;
  binary = *object->path() != '\0' ? absolute_path(object->path()).native() : "/proc/self/exe";
  version = size_and_time(binary.c_str());
  address = code - object->base();
}

// A function may have several regions, unless it is the body of one.
std::string RegionCounter::Region::name_in(const std::string& function) const {
  if (binary.empty() || function.find("._omp_fn.") != std::string::npos) return function;
  return formatted("{} at {:#x}",
                   function.empty() ? behind_links(binary).filename().native() : function, address);
}

RegionCounter::Region& RegionCounter::region_at(Address code) {
  if (const auto known = by_code_.find(code); known != by_code_.end()) return *known->second;
  if (code != 0 && size_.own() >= max_regions) return region_at(0);
  const HostGuard guard;
  Region& region = regions_.reach(size_.own(), code);
  size_.add(1);
  return *(by_code_[code] = &region);
}

// A call that runs on one thread is time between the regions.
void RegionCounter::count(Address code, Ticks start, Ticks ticks, const Team& team) {
  const std::span<const Member> members = team.members();
  if (members.size() < 2) return;
  Region& region = region_at(code);
  const bool is_all_work = team.has_tasks();
  const auto work_of = [=](const Member& member) {
    return is_all_work ? ticks : std::min(member.work, ticks);
  };
  Ticks longest = 0;
  Ticks sum = 0;
  for (std::uint32_t thread = 0; thread < members.size(); ++thread) {
    const Ticks work = work_of(members[thread]);
    region.work_by_thread.reach(thread).add(work);
    longest = std::max(longest, work);
    sum += work;
  }
  region.calls.add(1);
  region.ticks.add(ticks);
  region.longest_work.add(longest);
  region.mean_work.add(sum / std::ssize(members));
  if (team.has_tasks()) region.has_tasks.set(true);
  if (main_.latest_entry_to_mpi() > start) region.calls_mpi.set(true);

  NodeTallies::Entry& tally = tallies_.of(main_.tree().innermost());
  tally.add(metric::parallel_time, static_cast<std::uint64_t>(ticks));
  tally.add(metric::thread_wait_time, static_cast<std::uint64_t>(ticks - work_of(members.front())));
}

// Each binary is read once for all its new regions.
void RegionCounter::learn_functions(std::uint32_t regions) const {
  std::map<std::string, std::multimap<Address, std::uint32_t>> by_binary;
  std::vector<std::string> names = functions_;
  names.resize(std::max<std::size_t>(names.size(), regions));
  for (auto number = static_cast<std::uint32_t>(functions_.size()); number < regions; ++number) {
    const Region& region = *regions_.find(number);
    if (!region.binary.empty() && size_and_time(region.binary.c_str()) == region.version)
      by_binary[region.binary].emplace(region.address, number);
  }
  for (const auto& [binary, numbers] : by_binary) {
    std::vector<Address> addresses;
    for (const auto& [address, number] : numbers) addresses.push_back(address);
    const std::vector<std::string> symbols = ElfFile{binary.c_str()}.symbols_at(addresses);
    auto symbol = symbols.begin();
    for (const auto& [address, number] : numbers) names[number] = function_name(*symbol++);
  }
  functions_ = std::move(names);
}

void RegionCounter::contribute(Profile& profile, Rank /*rank*/) const {
  // Without any, the program may have a runtime that could not be watched.
  const std::uint32_t regions = size_.get();
  if (regions == 0) return;
  profile.metrics[metric::parallel_time].known = true;
  profile.metrics[metric::thread_wait_time].known = true;
  const auto seconds = [rate = logger_.clock().seconds_per_tick()](const Published<Ticks>& ticks) {
    return rounded_to_nanoseconds(static_cast<double>(ticks.get()) * rate);
  };
  const std::lock_guard lock{naming_};
  learn_functions(regions);
  std::map<std::string, ParallelRegion> by_name;
  for (std::uint32_t number = 0; number < regions; ++number) {
    const Region& region = *regions_.find(number);
    ParallelRegion figures;
    for (const auto& work : region.work_by_thread.get())
      figures.work_by_thread.push_back(seconds(work));
    figures.threads = static_cast<std::int32_t>(figures.work_by_thread.size());
    figures.mean_work = seconds(region.mean_work);
    figures.longest_work = seconds(region.longest_work);
    figures.seconds = seconds(region.ticks);
    figures.calls = static_cast<double>(region.calls.get());
    figures.calls_mpi = region.calls_mpi.get();
    figures.has_tasks = region.has_tasks.get();
    ParallelRegion& named = by_name[region.name_in(functions_[number])];
    named.add(figures);
    named.function = functions_[number];
  }
  for (auto& [name, region] : by_name) profile.regions.emplace_back(std::move(region)).name = name;
  keep_costliest(profile.regions, max_listed_regions);
}

}  // namespace flopwatch::impl::openmp
