// How a library that knows an outside system, such as MPI, talks to the runtime.
// Private: it is not installed, and may change in any release.
#pragma once

#include <flopwatch/types.h>

#include <span>
#include <string_view>

#include "adapter_version.hpp"
#include "ports/call_part.hpp"
#include "ports/job.hpp"
#include "ports/mpi_function.hpp"
#include "profile/file_use.hpp"
#include "profile/transfer.hpp"

namespace flopwatch::impl {

struct MpeCalls;
struct ToolHost;

// Fills in as many of the pending receives as there is room for, and returns how many that is.
using ListReceives = std::size_t(std::span<Envelope> receives);

// None of these throws, and all may be called from any thread.
struct AdapterHost {
  // Says that a job will probably be joined. Call it when the adapter is loaded.
  // If none has been by the end, `was_bypassed` tells whether there was one all the same.
  void (*expect_job)(bool (*was_bypassed)());
  // Just before MPI starts. Returns whether this rank is willing to communicate.
  bool (*about_to_start_job)();
  // `job` must last until leave_job returns, which writes the reports and is collective. Joining is
  // collective at MPI's start. Later it is not, and the ranks meet in `meet_job` or for a report.
  void (*join_job)(Launch& job, bool is_late);
  void (*meet_job)();
  void (*leave_job)();
  // Collective over `part`, to which reports are confined until the log finishes.
  void (*confine_to)(Job& part);
  // This rank has started further processes through MPI.
  void (*spawned)();

  // Optional: before anything else has seen the call that ends the job, and as that returns,
  // which may be told twice.
  void (*about_to_leave_job)();
  void (*has_left_job)();

  // Before the job is ended by force. It does not communicate, and is safe in a signal handler.
  void (*about_to_abort)(int code) noexcept;

  // Call it when the adapter is loaded.
  void (*offer_mpe)(const MpeCalls& calls);
  // It will be called from any thread.
  void (*offer_pending_receives)(ListReceives* list);
  void (*offer_traffic)(const TrafficSource& source);
  void (*warn)(std::string_view message, std::string_view detail) noexcept;
  // Tells the user that something could not be counted.
  void (*ran_out_of_memory)();
  // Adds a remark on the figures to the profile's metadata.
  void (*remark)(const char* key, const char* value);

  // The rest are needed only while FLOPWATCH_INTERNAL_OPEN(WORK).
  // Entering fails inside another call. That one is then not to be counted, nor left.
  bool (*enter_call)(MpiFunction& function, Envelope envelope);
  void (*leave_call)();
  // In place of that. Calls from one place in the program have the same number.
  void (*leave_collective)(std::uintptr_t call_site);
  // After entering has failed: whether the program made the call, from a callback.
  bool (*is_from_callback)(const MpiFunction& function);
  // Enters MPI_Init. It is always an event, so that nobody takes it for communication.
  bool (*enter_start)(MpiFunction& function);
  // Enters a test or a probe that returns at once, which programs call in tight loops.
  bool (*enter_poll)(MpiFunction& function, Envelope envelope);
  // Only between entering and leaving.
  void (*sent)(double bytes);
  void (*received)(double bytes);
  void (*received_unknown_bytes)();
  void (*reduced)(double bytes);
  void (*accessed)(double bytes);
  // Time that the adapter itself took, beyond the usual for a call.
  void (*spent)(double seconds);
  // Besides, while the gate has `transfers`. For a post, it returns the receive's ticket.
  Ticket (*transferred)(const Transfer& transfer);
  // Likewise while it has `files`, at the end of the call. The path is empty if it is not known.
  void (*used_file)(const FileCall& call, std::string_view path);
  // Likewise while it has `partners`. The first returns the threshold for the rest of the sample.
  sample::Threshold (*sampled)(const CallPart& part);
  // After its parts, if the call may have completed receives that are not among them: how many in
  // all.
  void (*sampled_call_received)(std::int32_t receives);
  // The ticks at which the call was entered.
  std::int64_t (*entered)();

  const ToolHost* tools;
};

}  // namespace flopwatch::impl

// Null if flopwatch is switched off, or after a warning if the adapter is of another version.
extern "C" FLOPWATCH_API const flopwatch::impl::AdapterHost* flopwatch_internal_adapter_host(
    int adapter_version);
