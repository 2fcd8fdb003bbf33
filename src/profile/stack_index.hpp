#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "profile/stacks.hpp"

namespace flopwatch::impl {

// Builds stacks. Each call gives the position of an item, after adding it if it is new.
class StackIndex {
 public:
  explicit StackIndex(Stacks& stacks) : stacks_{stacks} {
    for (std::uint32_t i = 0; i < stacks.binaries.size(); ++i)
      binaries_.emplace(key_of(stacks.binaries[i]), i);
    for (std::uint32_t i = 0; i < stacks.scopes.size(); ++i)
      scopes_.emplace(key_of(stacks.scopes[i]), i);
    for (std::uint32_t i = 0; i < stacks.nodes.size(); ++i)
      nodes_.emplace(key_of(stacks.nodes[i]), i);
  }

  std::uint32_t binary(const Binary& binary) { return reach(binaries_, stacks_.binaries, binary); }
  std::uint32_t scope(const Scope& scope) { return reach(scopes_, stacks_.scopes, scope); }
  // The same for a scope of other stacks, without its time.
  std::uint32_t scope(const Stacks& others, std::uint32_t position) {
    const Scope& theirs = others.scopes[position];
    return scope(
        {theirs.kind,
         theirs.name,
         theirs.binary != no_position ? binary(others.binaries[theirs.binary]) : no_position,
         theirs.file,
         theirs.line,
         0,
         {},
         theirs.is_unoptimised});
  }
  std::uint32_t node(std::uint32_t parent, std::uint32_t scope, const CodeLocation& location = {}) {
    return reach(nodes_, stacks_.nodes, StackNode{parent, scope, location});
  }

  SampledTime& time_of(std::uint32_t node) { return stacks_.nodes[node].own; }

 private:
  using ScopeKey = std::tuple<ScopeKind, std::uint32_t, std::string, std::string>;
  using NodeKey = std::tuple<std::uint32_t, std::uint32_t, std::int64_t, std::int32_t>;

  // Ranks may find one binary under different paths.
  static std::string key_of(const Binary& binary) {
    return binary.id.empty() ? binary.path : binary.id;
  }
  static ScopeKey key_of(const Scope& scope) {
    return {scope.kind, scope.binary, scope.name,
            scope.kind == ScopeKind::python ? scope.file : ""};
  }
  static NodeKey key_of(const StackNode& node) {
    return {node.parent, node.scope, node.location.address, node.location.line};
  }

  template <class Positions, class Item>
  static std::uint32_t reach(Positions& positions, std::vector<Item>& items, const Item& item) {
    auto key = key_of(item);
    if (const auto known = positions.find(key); known != positions.end()) return known->second;
    items.push_back(item);
    return positions[std::move(key)] = static_cast<std::uint32_t>(items.size() - 1);
  }

  Stacks& stacks_;
  std::map<std::string, std::uint32_t> binaries_;
  std::map<ScopeKey, std::uint32_t> scopes_;
  std::map<NodeKey, std::uint32_t> nodes_;
};

}  // namespace flopwatch::impl
