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

Site& Sites::reach(EventId event, StageId stage) {
  const auto [entry, is_new] = sites_.try_emplace({event, stage});
  Site& site = entry->second;
  if (is_new) {
    site.event = event;
    site.stage = stage;
    site.main_only = true;
    site.number = static_cast<std::uint32_t>(sites_.size() - 1);
    apply_switches(site);
  }
  return site;
}

const Site& Sites::visit(EventId event, StageId stage, bool stays_main_only) {
  const std::lock_guard lock{mutex_};
  Site& site = reach(event, stage);
  if (!stays_main_only && site.main_only.exchange(false)) apply_switches(site);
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

void Sites::switch_stage(StageId stage, bool on, bool reset_events) {
  const std::lock_guard lock{mutex_};
  switches_.set_stage(stage, on, reset_events);
  for (auto& [key, site] : sites_) {
    if (site.stage == stage) apply_switches(site);
  }
}

bool Sites::is_on(EventId event, StageId stage) const {
  const std::lock_guard lock{mutex_};
  return switches_.is_on(event, stage);
}

bool Sites::mute(EventId event, StageId stage, bool muting) {
  const std::lock_guard lock{mutex_};
  Site& site = reach(event, stage);
  std::uint64_t& mutes = mutes_[&site];
  if (!muting && mutes == 0) return false;
  site.muted = (muting ? ++mutes : --mutes) > 0;
  apply_switches(site);
  return true;
}

void Sites::set_collective(EventId event, bool collective) {
  const std::lock_guard lock{mutex_};
  not_collective_.erase(event);
  if (!collective) not_collective_.insert(event);
  for_each_site(sites_, event, all_stages, [this](Site& site) { apply_switches(site); });
}

bool Sites::is_collective(EventId event) const {
  const std::lock_guard lock{mutex_};
  return !not_collective_.contains(event);
}

void Sites::annotate(EventId event, StageId stage, MetricId id, double value) {
  const std::lock_guard lock{mutex_};
  Values& values = annotations_[&reach(event, stage)];
  if (values[metric::annotated] == 0) {
    for (MetricId slot = metric::first_dof; slot < metric::first_counter; ++slot)
      values.set(slot, -1);
    values.set(metric::annotated, 1);
  }
  values.set(id, value);
}

Values Sites::annotations(const Site& site) const {
  const std::lock_guard lock{mutex_};
  const auto found = annotations_.find(&site);
  return found != annotations_.end() ? found->second : Values{};
}

void Sites::apply_switches(Site& site) {
  const bool on = switches_.is_on(site.event, site.stage);
  site.on.store(on, std::memory_order_relaxed);
  const SiteMode when_on = site.main_only ? SiteMode::main_only : SiteMode::shared;
  site.mode.store(on && !site.muted ? when_on : SiteMode::off_or_muted, std::memory_order_relaxed);
  site.collective.store(!not_collective_.contains(site.event), std::memory_order_relaxed);
}

}  // namespace flopwatch::impl
