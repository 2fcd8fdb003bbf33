#include "analysis/sampled_sleep.hpp"

#include <algorithm>
#include <array>

#include "analysis/situation.hpp"

namespace flopwatch::impl {
namespace {

using SleepKind = double SampledSleep::*;

bool names_a_file_call(std::string_view function) {
  const auto has = [=](std::string_view part) { return function.find(part) != std::string::npos; };
  return !has("thread") &&
         std::ranges::any_of(std::array{"read", "write", "sync", "open", "close"}, has);
}

// Inside the C library, it is whatever its caller's is.
SleepKind kind_of_sleep(const Scope& scope, std::string_view library, SleepKind of_caller) {
  const auto is_any = [=](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [=](auto name) { return library.starts_with(name); });
  };
  if (scope.kind == ScopeKind::mpi) return starts_mpi(scope.name) ? nullptr : &SampledSleep::in_mpi;
  if (is_any({"libgomp", "libomp.", "libomp-", "libiomp"})) return &SampledSleep::in_openmp;
  if (!is_any({"libc.", "libc-", "libpthread"})) return nullptr;
  return names_a_file_call(scope.name) ? &SampledSleep::in_file_calls : of_caller;
}

}  // namespace

SampledSleep sampled_sleep_of(const Stacks& stacks) {
  SampledSleep sleep;
  std::vector<SleepKind> kinds;
  for (const StackNode& node : stacks.nodes) {
    const Scope& scope = stacks.scope_of(node);
    const SleepKind kind = kinds.emplace_back(kind_of_sleep(
        scope, scope.binary != no_position ? stacks.binaries[scope.binary].name() : "",
        node.parent != no_position ? kinds[node.parent] : nullptr));
    if (kind != nullptr) sleep.*kind += node.own.asleep / std::max(stacks.ranks, 1);
  }
  return sleep;
}

}  // namespace flopwatch::impl
