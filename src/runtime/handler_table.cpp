#include "runtime/handler_table.hpp"

#include <algorithm>
#include <atomic>
#include <set>
#include <typeindex>
#include <utility>
#include <vector>

#include "handlers/callbacks.hpp"
#include "runtime/this_thread.hpp"

namespace flopwatch::impl {

// Ids are never reused, so that one from an earlier log is refused.
HandlerId HandlerTable::add(std::shared_ptr<Handler> handler, std::string type) {
  static constinit std::atomic<HandlerId> next_id{0};
  const std::lock_guard lock{mutex_};
  return entries_.emplace(next_id++, Entry{std::move(handler), std::move(type)}).first->first;
}

void HandlerTable::set_type(HandlerId id, std::string type) {
  const std::lock_guard lock{mutex_};
  entries_.at(id).type = std::move(type);
}

std::shared_ptr<Handler> HandlerTable::get(HandlerId id) const {
  const std::lock_guard lock{mutex_};
  const auto entry = entries_.find(id);
  const bool exists = entry != entries_.end() && entry->second.state != State::destroyed;
  return exists ? entry->second.handler : nullptr;
}

HandlerId HandlerTable::first_running(const char* type) const {
  const std::lock_guard lock{mutex_};
  for (const auto& [id, entry] : entries_) {
    if (entry.state == State::running && (type == nullptr || entry.type == type)) return id;
  }
  return no_id;
}

// One that the program has made and not yet started is left to the program.
HandlerId HandlerTable::first_live(std::string_view type) const {
  for (const auto& [id, entry] : entries_) {
    const bool resumable =
        entry.state == State::just_in_case || (entry.state == State::stopped && entry.has_run);
    if (entry.type == type && resumable) return id;
  }
  return no_id;
}

Status HandlerTable::start(HandlerId id, bool just_in_case) {
  const std::lock_guard lock{mutex_};
  Entry& entry = entries_.at(id);
  if (logger_.start(entry.handler) != FLOPWATCH_OK) {
    return logger_.misuses().report(FLOPWATCH_OVER_LIMIT, "a handler is past the limit of " +
                                                              std::to_string(Logger::max_handlers) +
                                                              " at once; it was not started");
  }
  entry.state = just_in_case ? State::just_in_case : State::running;
  if (!just_in_case) any_has_run_ = entry.has_run = true;
  return FLOPWATCH_OK;
}

void HandlerTable::stop(HandlerId id) {
  const std::lock_guard lock{mutex_};
  Entry& entry = entries_.at(id);
  logger_.stop(entry.handler);
  if (entry.state != State::destroyed) entry.state = State::stopped;
}

void HandlerTable::stop_running(const char* type) {
  if (const HandlerId id = first_running(type); id != no_id) stop(id);
}

std::vector<std::shared_ptr<Handler>> HandlerTable::all_standard() const {
  std::vector<std::shared_ptr<Handler>> found;
  const auto class_of = [](const Handler& handler) { return std::type_index{typeid(handler)}; };
  std::set<std::type_index> classes;
  const std::lock_guard lock{mutex_};
  for (const bool must_run : {true, false}) {
    for (const auto& [id, entry] : entries_) {
      if (entry.has_run && (!must_run || entry.state == State::running) &&
          classes.insert(class_of(*entry.handler)).second)
        found.push_back(entry.handler);
    }
  }
  std::stable_partition(found.begin(), found.end(), [](const auto& handler) {
    return handler->reads() == Handler::Reads::rows;
  });
  return found;
}

// The user's callbacks run without the lock.
void HandlerTable::destroy(HandlerId id, bool may_block) {
  std::unique_lock lock{mutex_};
  stop(id);
  Entry& entry = entries_.at(id);
  entry.state = State::destroyed;
  lock.unlock();
  this_thread::catch_up(logger_);
  // From inside a callback, as when one calls exit, it would wait for itself.
  if (!this_thread::is_in_callback()) entry.handler->dismiss(may_block);
}

void HandlerTable::destroy_running(const char* type) {
  for (HandlerId id = first_running(type); id != no_id; id = first_running(type))
    destroy(id, false);
}

void HandlerTable::destroy_all(bool only_users) {
  std::vector<HandlerId> ids;
  {
    const std::lock_guard lock{mutex_};
    for (const auto& [id, entry] : entries_) {
      const bool chosen = !only_users || dynamic_cast<Callbacks*>(entry.handler.get()) != nullptr;
      if (chosen && entry.state != State::destroyed) ids.push_back(id);
    }
  }
  for (const HandlerId id : ids) destroy(id, false);
}

void HandlerTable::drop_those_just_in_case() {
  const std::lock_guard lock{mutex_};
  for (auto& [id, entry] : entries_) {
    if (entry.state != State::just_in_case) continue;
    logger_.stop(entry.handler);
    entry.state = State::destroyed;
  }
}

bool HandlerTable::any_just_in_case() const {
  const std::lock_guard lock{mutex_};
  return std::any_of(entries_.begin(), entries_.end(),
                     [](const auto& entry) { return entry.second.state == State::just_in_case; });
}

}  // namespace flopwatch::impl
