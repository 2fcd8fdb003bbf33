#include "record/sites.hpp"

namespace flopwatch::impl {
namespace {

template <class SiteMap, class Visit>
void for_each_site(SiteMap& sites, EventId event, StageId stage, Visit visit) {
  const bool all = stage == all_stages;
  const auto last = sites.lower_bound(all ? std::pair{event + 1, 0} : std::pair{event, stage + 1});
  for (auto site = sites.lower_bound({event, all ? 0 : stage}); site != last; ++site) {
    visit(site->second);
  }
}

}  // namespace

const Site& Sites::visit(EventId event, StageId stage, bool by_main_thread) {
  const std::lock_guard lock{mutex_};
  const auto [entry, is_new] = sites_.try_emplace({event, stage});
  Site& site = entry->second;
  if (is_new) {
    site.event = event;
    site.stage = stage;
    site.number = static_cast<std::uint32_t>(sites_.size() - 1);
    apply_switches(site);
  }
  if (!by_main_thread) site.main_only = false;
  return site;
}

std::vector<const Site*> Sites::all() const {
  const std::lock_guard lock{mutex_};
  std::vector<const Site*> found;
  found.reserve(sites_.size());
  for (const auto& [key, site] : sites_) found.push_back(&site);
  return found;
}

std::vector<const Site*> Sites::of(EventId event, StageId stage) const {
  const std::lock_guard lock{mutex_};
  std::vector<const Site*> found;
  for_each_site(sites_, event, stage, [&](const Site& site) { found.push_back(&site); });
  return found;
}

void Sites::switch_event(EventId event, StageId stage, bool on) {
  const std::lock_guard lock{mutex_};
  switches_.set_event(event, stage, on);
  for_each_site(sites_, event, stage, [this](Site& site) { apply_switches(site); });
}

void Sites::switch_class(ClassId group, StageId stage, bool on) {
  const std::lock_guard lock{mutex_};
  switches_.set_class(group, stage, on);
  for (auto& [key, site] : sites_) {
    if (stage == all_stages || site.stage == stage) apply_switches(site);
  }
}

void Sites::switch_stage(StageId stage, bool on) {
  const std::lock_guard lock{mutex_};
  switches_.set_stage(stage, on);
  for (auto& [key, site] : sites_) {
    if (site.stage == stage) apply_switches(site);
  }
}

bool Sites::is_on(EventId event, StageId stage) const {
  const std::lock_guard lock{mutex_};
  return switches_.is_on(event, stage);
}

void Sites::apply_switches(Site& site) {
  site.on.store(switches_.is_on(site.event, site.stage), std::memory_order_relaxed);
}

}  // namespace flopwatch::impl
