#include "features/memory/memory.hpp"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "record/recorder.hpp"
#include "system/descriptors.hpp"

namespace flopwatch::impl {
namespace {

double heap_in_use() {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
#else
  return 0;  // older counts wrap at 4 GiB
#endif
}

double kibibytes_after(const char* label, const char* text) {
  const char* found = std::strstr(text, label);
  if (found == nullptr) return 0;
  return 1024 * static_cast<double>(std::strtoull(found + std::strlen(label), nullptr, 10));
}

void add_memory(Values& sum, const Values& more) {
  const double most = std::max(sum[metric::passing_memory], more[metric::passing_memory]);
  sum.add(more);
  sum.set(metric::passing_memory, most);
}

}  // namespace

MemoryUse MemoryUse::now() {
  std::array<char, 4096> status{};
  read_start("/proc/self/status", {status.data(), status.size() - 1});
  return {heap_in_use(), kibibytes_after("VmRSS:", status.data()),
          kibibytes_after("VmHWM:", status.data())};
}

Subscriptions Memory::subscribe(Recorder& thread) {
  Subscriptions wanted;
  if (thread.slot() == 0) wanted.calls = {this};
  return wanted;
}

void Memory::begin(const Call& call) {
  if (call.row == nullptr) return;
  const HostGuard guard;
  const std::lock_guard lock{mutex_};
  Row& row = rows_[{call.row->event, call.row->stage}];
  if (row.running != nullptr) return;
  row.running = &call;
  row.at_start = probe_();
}

void Memory::end(const Call& call, Ticks /*now*/) {
  if (call.row == nullptr) return;
  const HostGuard guard;
  const std::lock_guard lock{mutex_};
  Row& row = rows_[{call.row->event, call.row->stage}];
  if (row.running != &call) return;
  row.running = nullptr;

  const MemoryUse now = probe_();
  const double peak_rise = now.peak_resident - row.at_start.peak_resident;
  Values change;
  change.set(metric::heap_change, now.heap - row.at_start.heap);
  change.set(metric::resident_change, now.resident - row.at_start.resident);
  change.set(metric::peak_rise, peak_rise);
  // The system shows a call's own peak only if that is the highest so far.
  if (peak_rise > 0) change.set(metric::passing_memory, now.peak_resident - now.resident);
  add_memory(row.values, change);
}

void Memory::add_figures(EventId event, StageId stage, Values& values) {
  const std::lock_guard lock{mutex_};
  Values sum;
  for (auto row = rows_.lower_bound({event, 0}); row != rows_.end() && row->first.first == event;
       ++row) {
    if (stage == all_stages || row->first.second == stage) add_memory(sum, row->second.values);
  }
  values.add(sum);
}

void Memory::contribute(Profile& profile, Rank /*rank*/) const {
  if (profile.ranks() == 0) return;
  Values peak;
  peak.set(metric::peak_memory, probe_().peak_resident);
  profile.total.add(peak);

  const std::lock_guard lock{mutex_};
  for (const auto& [site, row] : rows_) {
    if (position(site.second) >= profile.stages.size()) continue;
    auto& events = profile.stages[position(site.second)].events;
    if (const auto cell = events.find(position(site.first)); cell != events.end()) {
      cell->second.add(row.values);
    }
  }
}

}  // namespace flopwatch::impl
