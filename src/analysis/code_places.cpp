#include "analysis/code_places.hpp"

#include <algorithm>
#include <map>

namespace flopwatch::impl {
namespace {

bool starts_with_one_of(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [=](auto start) { return text.starts_with(start); });
}

bool tells_the_user(const Stacks& stacks, const StackNode& node) {
  const Scope& scope = stacks.scope_of(node);
  const std::string_view library = library_of(stacks, node);
  const std::string_view file = node.location.file.empty() ? scope.file : node.location.file;
  return scope.kind != ScopeKind::unnamed && scope.kind != ScopeKind::gap &&
         !is_openmp_runtime(library) &&
         !starts_with_one_of(scope.name, {"std::", "__gnu_cxx::", "__gthread_"}) &&
         !(node.location.is_inlined && file.starts_with("/usr/include/")) &&
         !starts_with_one_of(library, {"libc.", "libc-", "libm.", "libpthread", "libstdc++",
                                       "libgfortran", "ld-linux", "[vdso]", "vdso", "MPI.cpython"});
}

}  // namespace

std::string_view library_of(const Stacks& stacks, const StackNode& node) {
  const std::uint32_t binary = stacks.scope_of(node).binary;
  return binary != no_position ? stacks.binaries[binary].name() : "";
}

bool is_openmp_runtime(std::string_view library) {
  return starts_with_one_of(library, {"libgomp", "libomp.", "libomp-", "libiomp"});
}

const Scope* innermost_around(const Stacks& stacks, const StackNode& node, ScopeKind kind) {
  for (std::uint32_t up = node.parent; up != no_position; up = stacks.nodes[up].parent) {
    if (stacks.scope_of(stacks.nodes[up]).kind == kind) return &stacks.scope_of(stacks.nodes[up]);
  }
  return nullptr;
}

const StackNode& telling_frame(const Stacks& stacks, const StackNode& innermost) {
  const StackNode* node = &innermost;
  while (stacks.scope_of(*node).is_code() && !tells_the_user(stacks, *node) &&
         node->parent != no_position)
    node = &stacks.nodes[node->parent];
  if (!stacks.scope_of(*node).is_code() || !tells_the_user(stacks, *node)) node = &innermost;
  return *node;
}

std::map<const Scope*, const Scope*> telling_callers(const Stacks& stacks) {
  std::map<const Scope*, std::map<const Scope*, double>> seconds;
  for (const StackNode& node : stacks.nodes) {
    if (const StackNode& frame = telling_frame(stacks, node); &frame != &node)
      seconds[&stacks.scope_of(node)][&stacks.scope_of(frame)] += node.own.seconds;
  }
  std::map<const Scope*, const Scope*> callers;
  for (const auto& [scope, by_caller] : seconds)
    callers[scope] = std::ranges::max_element(by_caller, {}, [](const auto& each) {
                       return each.second;
                     })->first;
  return callers;
}

std::vector<CodePlace> places_of(const Stacks& stacks,
                                 const std::function<double(const StackNode&)>& seconds) {
  using Line = std::pair<std::string_view, std::int32_t>;
  std::map<std::uint32_t, std::map<Line, double>> by_scope;
  const std::vector<bool> of_others = stacks.are_of_other_threads();
  for (std::size_t i = 0; i < stacks.nodes.size(); ++i) {
    const StackNode& node = stacks.nodes[i];
    const double amount = of_others[i] ? 0 : seconds(node);
    if (!(amount > 0)) continue;
    const bool is_call = stacks.scope_of(node).kind == ScopeKind::mpi && node.parent != no_position;
    const StackNode& frame = telling_frame(stacks, is_call ? stacks.nodes[node.parent] : node);
    const Scope& scope = stacks.scope_of(frame);
    const CodeLocation& at = frame.location;
    if (scope.is_code() && scope.kind != ScopeKind::gap)
      by_scope[frame.scope][{at.file.empty() ? scope.file : at.file, at.line}] +=
          amount / stacks.ranks;
  }

  std::vector<CodePlace> places;
  for (const auto& [scope, lines] : by_scope) {
    CodePlace& place = places.emplace_back(CodePlace{&stacks.scopes[scope], {}, 0});
    for (const auto& [line, amount] : lines) {
      place.seconds += amount;
      if (amount > place.line.seconds) place.line = {line.first, line.second, amount};
    }
  }
  std::ranges::stable_sort(places, std::greater{}, &CodePlace::seconds);
  return places;
}

}  // namespace flopwatch::impl
