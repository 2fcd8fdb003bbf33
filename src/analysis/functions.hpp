// What sampled stacks say of each function. Times are means over the ranks that were sampled.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

struct SourceLine {
  std::string_view file;
  std::int32_t line = 0;
  double seconds = 0;  // of all threads

  // "solver.c:12", or empty if it is not known.
  std::string text() const;
};

struct Caller {
  const Scope* scope;
  SourceLine site;
};

// It points into the stacks.
struct FunctionRow {
  double of_all_threads() const { return own + other_threads; }

  const Scope* scope = nullptr;
  std::string_view library;
  SourceLine place;  // its hottest line, or else where it is defined
  // Of the main thread.
  double own = 0;
  double inclusive = 0;
  double asleep = 0;
  double other_threads = 0;          // their own time on a core, added up
  double samples = 0;                // of all threads and ranks
  double error = 0;                  // of `of_all_threads`, for 95% confidence
  std::optional<Spread> over_ranks;  // of `own`; a rank that never ran it counts as 0
  const Scope* sleeps_in = nullptr;  // the caller outside its library for which it slept most
  std::vector<Caller> callers;       // both by falling time
  std::vector<SourceLine> lines;
};

// By falling own time of all threads. MPI's calls are among them.
std::vector<FunctionRow> functions_of(const Stacks& stacks);

struct Coverage {
  double samples = 0;
  // These are shares of the time of all threads.
  double unsampled = 0;
  double truncated = 0;
};
Coverage coverage_of(const Stacks& stacks);

// With fewer, the figures would be mostly chance.
inline bool has_enough_samples(const Stacks& stacks) { return coverage_of(stacks).samples >= 10; }

// The same without locations, so that the calls of a function from one caller are one node.
Stacks by_function(const Stacks& stacks);

struct Estimate {
  double seconds = 0;
  double error = 0;
};
// Of those from `first` up to `last`.
Estimate mean_of(std::span<const Estimate> times, std::size_t first, std::size_t last);

// One function's own time in several runs, by profile.
struct FunctionSeries {
  std::string name;
  std::string library;
  std::vector<Estimate> of_all_threads;
  std::vector<Estimate> of_slowest_main_thread;  // without its sleep beside other threads
  std::string caller{};     // for one in the language's libraries, its usual one in the last run
  bool only_waits = false;  // it is MPI's, or OpenMP's runtime
};
// Empty unless all have enough samples. Functions match by name, so they do across builds.
std::vector<FunctionSeries> line_up_functions(std::span<const Profile> profiles);

}  // namespace flopwatch::impl
