#include "cli/source_lines.hpp"

#include <map>
#include <utility>

#include "cli/debug_info.hpp"
#include "profile/stack_index.hpp"

namespace flopwatch::impl::cli {
namespace {

// `top` asks again and again.
const std::vector<SourceFrame>& frames_at(const Binary& binary, std::int64_t address) {
  static std::map<std::string, DebugInfo> by_binary;
  static std::map<std::pair<std::string, std::int64_t>, std::vector<SourceFrame>> known;
  const auto [place, is_new] = known.try_emplace({binary.id, address});
  if (is_new)
    place->second = by_binary.try_emplace(binary.id, binary).first->second.frames_at(address);
  return place->second;
}

Stacks with_lines(const Stacks& stacks) {
  Stacks result{stacks.ranks, stacks.rate, stacks.remarks, stacks.binaries, stacks.scopes, {}, {}};
  StackIndex index{result};
  std::vector<std::uint32_t> places;
  for (const StackNode& node : stacks.nodes) {
    const Scope& scope = stacks.scope_of(node);
    std::uint32_t place = node.parent != no_position ? places[node.parent] : no_position;
    const bool is_bare = scope.binary != no_position && node.location.address != 0 &&
                         node.location.line == 0 && !node.location.is_inlined;
    const std::span<const SourceFrame> frames =
        is_bare ? frames_at(stacks.binaries[scope.binary], node.location.address)
                : std::span<const SourceFrame>{};
    if (frames.empty()) place = index.node(place, node.scope, node.location);
    for (const SourceFrame& frame : frames) {
      const bool is_inlined = &frame != frames.data();
      const bool keeps_name =
          !is_inlined && (scope.kind != ScopeKind::unnamed || frame.function.empty());
      const std::uint32_t number =
          keeps_name ? node.scope
                     : index.scope({ScopeKind::function, frame.function, scope.binary});
      Scope& named = result.scopes[number];
      if (named.file.empty())
        std::tie(named.file, named.line) = std::pair{frame.file, frame.first_line};
      // Without its address, one that got no line is not looked up again as a function of its own.
      place = index.node(place, number,
                         {frame.line > 0 || is_inlined ? node.location.address : 0, frame.line,
                          frame.file != named.file ? frame.file : "", is_inlined});
    }
    index.time_of(place).add(node.own);
    places.push_back(place);
  }
  return result;
}

std::vector<StackFrame> with_lines(const std::vector<StackFrame>& stack) {
  std::vector<StackFrame> result;
  for (const StackFrame& bare : stack) {
    const auto frames = bare.address != 0 ? frames_at({bare.binary, bare.binary_id}, bare.address)
                                          : std::vector<SourceFrame>{};
    if (frames.empty()) result.push_back(bare);
    for (const SourceFrame& frame : frames) {
      const bool keeps_name =
          &frame == frames.data() && (!bare.function.starts_with('[') || frame.function.empty());
      result.push_back({keeps_name ? bare.function : frame.function, bare.binary, bare.binary_id, 0,
                        frame.file, frame.line});
    }
  }
  return result;
}

}  // namespace

void add_source_lines(std::span<RankState> states) {
  for (RankState& state : states) {
    for (ThreadState& thread : state.threads) thread.stack = with_lines(thread.stack);
  }
}

void add_source_lines(Profile& profile) {
  profile.stacks = with_lines(profile.stacks);
  profile.start_up_stacks = with_lines(profile.start_up_stacks);
  add_source_lines(profile.states);
}

}  // namespace flopwatch::impl::cli
