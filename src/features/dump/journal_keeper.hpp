#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "features/dump/journal.hpp"
#include "handlers/per_thread.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

// Keeps the lists of actions and objects. Safe from any thread.
class JournalKeeper final : public Handler {
 public:
  static constexpr const char* type = "journal";
  static constexpr std::size_t max_entries = std::size_t{1} << 22;  // in each list

  explicit JournalKeeper(Logger& logger);
  ~JournalKeeper() override;

  Subscriptions subscribe(Recorder& thread) override;

  void list_actions(bool on);
  void list_objects(bool on);
  // Sets an object's name or state, if objects are being listed.
  void describe(const Object& object, std::string ObjectRecord::*field, const char* text);

  Journal journal() const;
  std::size_t listed_objects() const;

 private:
  class Thread;

  void add(const Action& action);
  ObjectRecord* record_of(std::int64_t id);
  bool has_room(std::size_t size, const char* list);

  Logger& logger_;
  Ticks time_zero_;
  mutable std::mutex mutex_;
  Journal journal_;  // with the actions' times in ticks
  PerThread<Thread> threads_;
};

}  // namespace flopwatch::impl
