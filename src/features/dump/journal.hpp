// The lists of actions and objects that one rank can keep for its dump. They are never merged.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace flopwatch::impl {

struct Action {
  enum class Kind : std::uint8_t { create, destroy, begin, end };

  double seconds = 0;  // since time zero
  double flops = 0;    // the thread's total so far
  Kind kind = Kind::create;
  std::int32_t event = -1;
  std::int32_t group = -1;
  std::array<std::int64_t, 3> objects{-1, -1, -1};
};

struct ObjectRecord {
  std::string name;
  std::string state;
};

struct Journal {
  bool lists_actions = false;
  bool lists_objects = false;
  std::vector<Action> actions;
  std::map<std::int64_t, ObjectRecord> objects;  // by id
  std::int64_t created = 0;
  std::int64_t destroyed = 0;
};

}  // namespace flopwatch::impl
