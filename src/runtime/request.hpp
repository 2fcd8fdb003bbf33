#pragma once

#include <flopwatch/flopwatch.h>

#include <memory>
#include <string>

#include "ports/gate.hpp"
#include "runtime/boundary.hpp"
#include "runtime/runtime.hpp"
#include "runtime/this_thread.hpp"

namespace flopwatch::impl {

// One call of the API that is off the hot path and needs the running log. Its arguments pass
// through here to be checked, and a bad one is reported and ends the call.
class Request {
 public:
  // Runs `work` with a request, and returns its status. Does nothing after a finish.
  template <class Work>
  static Status serve(const char* call, Work work) noexcept {
    return guarded([&] {
      const std::shared_ptr<Session> session = Runtime::instance().session();
      if (!session) return status_without_a_log();
      try {
        this_thread::recorder();
        const Status status = work(Request{call, *session});
        if (session->gate() != gate::get()) Runtime::instance().update_gate();
        this_thread::catch_up(session->logger());
        return status;
      } catch (const Refusal& refusal) {
        return refusal.status;
      }
    });
  }

  // The same for work that cannot fail but by a refusal.
  template <class Work>
  static Status perform(const char* call, Work work) noexcept {
    return serve(call, [&](const Request& request) {
      work(request);
      return FLOPWATCH_OK;
    });
  }

  // The same for work that gives an answer.
  template <class Answer, class Work>
  static Answer ask(const char* call, Answer otherwise, Work work) noexcept {
    perform(call, [&](const Request& request) { otherwise = static_cast<Answer>(work(request)); });
    return otherwise;
  }

  Session& session() const { return session_; }
  Logger& logger() const { return session_.logger(); }

  // The calling thread's. Null inside a callback, or if the log has just finished.
  Recorder* recorder() const {
    Recorder* bound = this_thread::bound_recorder();
    return bound != nullptr && &bound->logger() == &logger() && !bound->is_suspended() ? bound
                                                                                       : nullptr;
  }

  EventId event(EventId id) const { return checked(logger().registry().events, id); }
  ClassId group(ClassId id) const { return checked(logger().registry().classes, id); }
  CounterId counter(CounterId id) const { return checked(logger().registry().counters, id); }
  StageId stage(StageId id) const {
    if (id == FLOPWATCH_CURRENT_STAGE) return flopwatch_stage_current();
    return checked(logger().registry().stages, id);
  }
  StageId stage_or_all(StageId id) const { return id == all_stages ? id : stage(id); }

  // Ends the call.
  [[noreturn]] void refuse(Status status, const std::string& why) const {
    throw Refusal{
        logger().misuses().report(status, call_ + (' ' + why) + "; the call was ignored")};
  }

  void not_in_a_callback() const {
    if (this_thread::is_in_callback()) refuse(FLOPWATCH_BAD_ARGUMENT, "was called from a callback");
  }

  template <class T>
  T* not_null(T* pointer) const {
    if (pointer == nullptr) refuse(FLOPWATCH_BAD_ARGUMENT, "was given NULL");
    return pointer;
  }

  std::shared_ptr<Handler> handler(HandlerId id) const {
    auto handler = session_.handlers().get(id);
    if (!handler) refuse(FLOPWATCH_BAD_HANDLE, "was given a handler that does not exist");
    return handler;
  }

 private:
  struct Refusal {
    Status status;
  };

  Request(const char* call, Session& session) : call_{call}, session_{session} {}

  std::int32_t checked(const Names& names, std::int32_t id) const {
    if (names.contains(id)) return id;
    throw Refusal{logger().misuses().report_bad_handle(call_, names, id)};
  }

  const char* call_;
  Session& session_;
};

}  // namespace flopwatch::impl
