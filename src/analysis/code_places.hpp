// Where in the program's own code sampled time went. It points into the stacks.
#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "analysis/functions.hpp"

namespace flopwatch::impl {

// The name of the binary that a node's code is in; may be empty.
std::string_view library_of(const Stacks& stacks, const StackNode& node);
bool is_openmp_runtime(std::string_view library);

// Null if there is none around it.
const Scope* innermost_around(const Stacks& stacks, const StackNode& node, ScopeKind kind);

// The node, or else its nearest caller, whose name tells the user something. The libraries of a
// language, and code without a name, do not.
const StackNode& telling_frame(const Stacks& stacks, const StackNode& innermost);

// For each function that tells the user nothing, the telling one under which it took longest.
std::map<const Scope*, const Scope*> telling_callers(const Stacks& stacks);

struct CodePlace {
  const Scope* scope;
  SourceLine line;  // its costliest
  double seconds;   // as a mean over ranks
};

// Gives the `seconds` of each of the main thread's nodes to its telling frame, and those of a call
// of MPI to its caller's. By falling time.
std::vector<CodePlace> places_of(const Stacks& stacks,
                                 const std::function<double(const StackNode&)>& seconds);

}  // namespace flopwatch::impl
