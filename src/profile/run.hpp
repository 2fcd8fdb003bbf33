#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/fields.hpp"

namespace flopwatch::impl {

struct Option {
  std::string name;
  std::string value;
  std::string source;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("value", self.value);
    field("source", self.source);
  }
  bool operator==(const Option&) const = default;
};

inline constexpr double default_threshold = 0.01;
// Some kinds of log. The last two do not tell stages from events.
inline constexpr std::string_view text_summary = "text summary";
inline constexpr std::string_view xml_tree = "call tree in XML";
inline constexpr std::string_view folded_stacks = "flame graph";

// Starts the name of a job whose ranks never met. Programs of one launch can then share a name.
inline constexpr std::string_view named_after_launch = "launch-";

using ExitStatus = std::optional<int>;

// Who ran what, as the first rank saw it.
struct Run {
  std::string program;
  std::string architecture;
  std::string host;
  std::string user;
  std::string date;
  std::string producer = "flopwatch";  // or "PETSc"
  std::string version;                 // the producer's
  std::string read_from;  // the kind of log, such as text_summary; empty for a measured profile
  std::string build;      // PETSc's configure options
  std::string clock;
  double seconds_per_clock_read = 0;
  double seconds_per_pair = 0;
  double seconds_per_untimed_pair = 0;
  double overhead_budget = 0;  // percent of the run, from -log_overhead
  std::int32_t job_size = 1;   // can exceed the ranks in the profile; 0 if unknown
  bool counts_mpi = false;
  bool synchronised = false;  // by -log_sync
  bool debug_build = false;
  bool waits_for_gpu = false;            // after each kernel, as PETSc does to time it
  double threshold = default_threshold;  // percent of the run, below which a tree hides a node
  std::vector<Option> options;
  std::string job;                   // the same on all its ranks, and on no other job's; or empty
  ExitStatus exit_status;            // of a rank that failed, or else the first rank's
  bool is_cut_short = false;         // the figures end before the program would have
  std::string signal;                // the one that cut it short, such as "SIGTERM"; or empty
  bool is_of_plain_program = false;  // it used nothing that records, and was only sampled
  double shut_down_seconds = 0;      // of rank 0, after MPI_Finalize

  static void fields(auto& self, auto&& field) {
    // These two stand first and together: see exit_status_field.hpp.
    const bool has_neither = self.job.empty() && !self.exit_status;
    field("job", self.job, Form{.is_optional = has_neither});
    field("exit_status", self.exit_status, Form{.is_optional = has_neither, .most = 255});
    field("plain_program", self.is_of_plain_program, Form{.is_optional = true});
    field("cut_short", self.is_cut_short, Form{.is_optional = true});
    field("signal", self.signal, Form{.is_optional = true});
    field("program", self.program);
    field("architecture", self.architecture);
    field("host", self.host);
    field("user", self.user);
    field("date", self.date);
    field("producer", self.producer);
    field("version", self.version);
    field("read_from", self.read_from);
    field("build", self.build);
    field("clock", self.clock);
    field("seconds_per_clock_read", self.seconds_per_clock_read);
    field("seconds_per_pair", self.seconds_per_pair);
    field("seconds_per_untimed_pair", self.seconds_per_untimed_pair, Form{.is_optional = true});
    field("overhead_budget", self.overhead_budget, Form{.is_optional = true});
    field("job_size", self.job_size);
    field("counts_mpi", self.counts_mpi);
    field("synchronised", self.synchronised);
    field("debug_build", self.debug_build);
    field("waits_for_gpu", self.waits_for_gpu);
    field("threshold", self.threshold);
    field("options", self.options);
    field("shut_down_seconds", self.shut_down_seconds, Form{.is_optional = true});
  }
  bool operator==(const Run&) const = default;
};

// For people: "was cut short by SIGTERM". Empty if it was not.
inline std::string early_end_text(const Run& run) {
  if (!run.is_cut_short) return {};
  return run.signal.empty() ? "did not finish" : "was cut short by " + run.signal;
}

}  // namespace flopwatch::impl
