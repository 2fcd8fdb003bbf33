// Groups of ranks that run different code, as their sampled stacks show.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/cell.hpp"
#include "profile/stacks.hpp"

namespace flopwatch::impl {

// The share of the main thread's samples in which a function, an event or a stage was open.
struct CodeShare {
  std::string name;
  double share = 0;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("share", self.share);
  }
  bool operator==(const CodeShare&) const = default;
};

struct Role {
  std::int32_t ranks = 1;
  std::string first_ranks;      // such as "0-2,4-6"; the list ends after 32 ranges
  Spread busy;                  // the time outside MPI
  std::vector<CodeShare> code;  // by falling share, and then outermost first

  // The first code in which these ranks spend half their time, and the others next to none.
  // Empty if there is no such code.
  std::string_view code_apart_from(const Role& other) const;

  static void fields(auto& self, auto&& field) {
    field("ranks", self.ranks, Form{.least = 1});
    field("first_ranks", self.first_ranks);
    field("busy", self.busy);
    field("code", self.code);
  }
  bool operator==(const Role&) const = default;
};

// The one role of a rank, or none if it has too few samples.
std::vector<Role> roles_of_rank(const Stacks& stacks, Rank rank, double busy_seconds);

// Two roles stay apart if each has code apart from the other. Past 16, they join the last.
void join_part(std::vector<Role>& into, std::vector<Role>& from);
// One rank has no other to differ from.
void keep_rank_of_part(std::vector<Role>& part, Rank rank);

}  // namespace flopwatch::impl
