// How a library that knows an outside system, such as MPI, talks to the runtime.
// Private: it is not installed, and may change in any release. Raise the version when it does.
#pragma once

#include <flopwatch/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "ports/mpi_function.hpp"
#include "profile/transfer.hpp"

namespace flopwatch::impl {

inline constexpr int adapter_version = 8;

struct MpeCalls;
struct ToolHost;

// The processes of a parallel job, and a private way to move bytes between them.
// Failures are thrown as std::exception.
class Job {
 public:
  virtual std::int32_t rank() const = 0;
  virtual std::int32_t size() const = 0;
  // Whether another job started this one, which then has that one's options.
  virtual bool was_spawned() const { return false; }

  // Collective. Called once before any send or receive, or never under -log_per_rank.
  virtual void connect() = 0;
  // Collective.
  virtual void barrier() = 0;
  virtual bool is_open_to_this_thread() const = 0;
  // Both block. Messages between two ranks arrive in order. If a receive takes long, the user is
  // told once that the other rank has not yet called `awaited`, unless that is null.
  virtual void send(std::int32_t to, std::string_view bytes) = 0;
  virtual std::string receive(std::int32_t from, const char* awaited) = 0;

 protected:
  ~Job() = default;
};

// None of these throws, and all may be called from any thread.
struct AdapterHost {
  // Says that a job will probably be joined. Call it when the adapter is loaded.
  // If none has been by the end, `was_bypassed` tells whether there was one all the same.
  void (*expect_job)(bool (*was_bypassed)());
  // Both are collective. `job` must last until leave_job returns, which writes the reports.
  void (*join_job)(Job& job);
  void (*leave_job)();

  // Optional, before anything else has seen the call that ends the job.
  void (*about_to_leave_job)();

  // Before the job is ended by force. It does not communicate, and is safe in a signal handler.
  void (*about_to_abort)(int code) noexcept;

  // Call it when the adapter is loaded.
  void (*offer_mpe)(const MpeCalls& calls);
  void (*warn)(std::string_view message, std::string_view detail) noexcept;
  // Tells the user that something could not be counted.
  void (*ran_out_of_memory)();

  // The rest are needed only while FLOPWATCH_INTERNAL_OPEN(WORK).
  // Entering fails inside another call. That one is then not to be counted, nor left.
  bool (*enter_call)(MpiFunction& function, Envelope envelope);
  void (*leave_call)();
  // Enters MPI_Init. It is always an event, so that nobody takes it for communication.
  bool (*enter_start)(MpiFunction& function);
  // For a test or a probe that returns at once, which programs call in tight loops.
  bool (*enter_poll)(MpiFunction& function, Envelope envelope);
  void (*leave_poll)();
  // Only between entering and leaving.
  void (*sent)(double bytes);
  void (*received)(double bytes);
  void (*reduced)(double bytes);
  // Besides, while the gate has `transfers`. For a post, it returns the receive's ticket.
  Ticket (*transferred)(const Transfer& transfer);

  const ToolHost* tools;
};

}  // namespace flopwatch::impl

// Null, after a warning, if the adapter was built for another version.
extern "C" FLOPWATCH_API const flopwatch::impl::AdapterHost* flopwatch_internal_adapter_host(
    int adapter_version);
