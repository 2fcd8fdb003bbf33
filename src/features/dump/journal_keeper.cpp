#include "features/dump/journal_keeper.hpp"

namespace flopwatch::impl {

class JournalKeeper::Thread final : public Listener {
 public:
  Thread(JournalKeeper& keeper, const Totals& totals) : keeper_{keeper}, totals_{totals} {}

  void begin(const Call& call) override { add(Action::Kind::begin, call, call.start); }
  void end(const Call& call, Ticks now) override { add(Action::Kind::end, call, now); }
  void add_object(const Object& object, bool is_created, Ticks now) {
    add(is_created ? Action::Kind::create : Action::Kind::destroy, no_id, object.group, {&object},
        now);
  }

 private:
  void add(Action::Kind kind, const Call& call, Ticks now) {
    const HostGuard guard;
    const EventId event = call.event();
    add(kind, event, keeper_.logger_.registry().events[event].group,
        call.objects != nullptr ? *call.objects : Objects{}, now);
  }

  void add(Action::Kind kind, EventId event, ClassId group, const Objects& objects, Ticks now) {
    const HostGuard guard;
    Action action{static_cast<double>(elapsed(keeper_.time_zero_, now)), totals_.flops.own(), kind,
                  event, group};
    for (std::size_t i = 0; i < action.objects.size(); ++i) {
      if (objects[i] != nullptr) action.objects[i] = objects[i]->id;
    }
    keeper_.add(action);
  }

  JournalKeeper& keeper_;
  const Totals& totals_;
};

JournalKeeper::JournalKeeper(Logger& logger) : logger_{logger}, time_zero_{logger.clock().now()} {}
JournalKeeper::~JournalKeeper() = default;

Subscriptions JournalKeeper::subscribe(Recorder& thread) {
  Thread& own = threads_.reach(thread.slot(), *this, thread.keep_totals());
  Subscriptions wanted;
  wanted.calls = {&own};
  wanted.objects = {[&own](const Object& object, bool is_created, StageId /*stage*/, Ticks now) {
    own.add_object(object, is_created, now);
  }};
  wanted.object_names = {[this](const Object& object, const char* name) {
    const HostGuard guard;
    describe(object, &ObjectRecord::name, name);
  }};
  return wanted;
}

void JournalKeeper::list_actions(bool on) {
  const std::lock_guard lock{mutex_};
  journal_.lists_actions = on;
}

void JournalKeeper::list_objects(bool on) {
  const std::lock_guard lock{mutex_};
  journal_.lists_objects = on;
}

void JournalKeeper::describe(const Object& object, std::string ObjectRecord::*field,
                             const char* text) {
  const std::lock_guard lock{mutex_};
  if (ObjectRecord* record = record_of(object.id)) record->*field = text;
}

void JournalKeeper::add(const Action& action) {
  const std::lock_guard lock{mutex_};
  if (journal_.lists_actions && has_room(journal_.actions.size(), "actions")) {
    journal_.actions.push_back(action);
  }
  if (action.event != no_id || !journal_.lists_objects) return;
  ++(action.kind == Action::Kind::create ? journal_.created : journal_.destroyed);
  record_of(action.objects[0]);
}

// A record is made on demand, since the object may be older than the list.
ObjectRecord* JournalKeeper::record_of(std::int64_t id) {
  if (!journal_.lists_objects) return nullptr;
  const bool fits = journal_.objects.contains(id) || has_room(journal_.objects.size(), "objects");
  return fits ? &journal_.objects[id] : nullptr;
}

bool JournalKeeper::has_room(std::size_t size, const char* list) {
  if (size < max_entries) return true;
  logger_.misuses().report(FLOPWATCH_OVER_LIMIT,
                           std::string{"the list of "} + list + " is at its limit of " +
                               std::to_string(max_entries) + "; an entry was dropped");
  return false;
}

Journal JournalKeeper::journal() const {
  const double seconds_per_tick = logger_.clock().seconds_per_tick();
  const std::lock_guard lock{mutex_};
  Journal journal = journal_;
  for (Action& action : journal.actions) action.seconds *= seconds_per_tick;
  return journal;
}

std::size_t JournalKeeper::listed_objects() const {
  const std::lock_guard lock{mutex_};
  return journal_.objects.size();
}

}  // namespace flopwatch::impl
