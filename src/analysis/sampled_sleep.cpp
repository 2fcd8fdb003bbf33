#include "analysis/sampled_sleep.hpp"

#include <algorithm>
#include <array>

#include "analysis/code_places.hpp"
#include "analysis/situation.hpp"

namespace flopwatch::impl {
namespace {

using SleepKind = SampledSleep::Kind;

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
  if (is_openmp_runtime(library)) return &SampledSleep::in_openmp;
  if (!is_any({"libc.", "libc-", "libpthread"})) return nullptr;
  return names_a_file_call(scope.name) ? &SampledSleep::in_file_calls : of_caller;
}

}  // namespace

std::vector<SampledSleep::Kind> kinds_of_calls(const Stacks& stacks) {
  std::vector<SleepKind> kinds;
  kinds.reserve(stacks.nodes.size());
  for (const StackNode& node : stacks.nodes)
    kinds.push_back(kind_of_sleep(stacks.scope_of(node), library_of(stacks, node),
                                  node.parent != no_position ? kinds[node.parent] : nullptr));
  return kinds;
}

SampledSleep sampled_sleep_of(const Stacks& stacks) {
  SampledSleep sleep;
  const std::vector<SleepKind> kinds = kinds_of_calls(stacks);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i] != nullptr)
      sleep.*kinds[i] += stacks.nodes[i].own.asleep / std::max(stacks.ranks, 1);
  }
  return sleep;
}

}  // namespace flopwatch::impl
