#pragma once

#include <cstdint>
#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// Tells a node from all others. Names are numbered below 2^30.
constexpr std::uint64_t node_key(std::uint32_t parent, NodeKind kind, std::uint32_t name) {
  return std::uint64_t{parent} << 32 | name << 2 | static_cast<std::uint32_t>(kind);
}

// Finds the nodes of a profile's tree by path, so that other trees can be merged into it.
class TreeIndex {
 public:
  explicit TreeIndex(std::vector<TreeNode>& tree) : tree_{tree} {
    for (std::uint32_t i = 0; i < tree.size(); ++i) {
      positions_.emplace(node_key(tree[i].parent, tree[i].kind, tree[i].name), i);
    }
  }

  void reserve(std::size_t nodes) {
    tree_.reserve(nodes);
    positions_.reserve(nodes);
  }

  // The node's position, after adding it with an empty cell if it is new.
  std::uint32_t reach(std::uint32_t parent, NodeKind kind, std::uint32_t name) {
    const auto [entry, is_new] = positions_.try_emplace(node_key(parent, kind, name),
                                                        static_cast<std::uint32_t>(tree_.size()));
    if (is_new) tree_.push_back({parent, kind, name, {}});
    return entry->second;
  }

 private:
  std::vector<TreeNode>& tree_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::uint64_t, std::uint32_t> positions_{&memory_};
};

}  // namespace flopwatch::impl
