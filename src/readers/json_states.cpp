#include "readers/json_states.hpp"

#include "readers/json_fields.hpp"

namespace flopwatch::impl {

std::vector<RankState> states_in(const JsonValue& root) {
  std::vector<RankState> states;
  if (const auto live = root.find("live")) {
    live->for_each_item([&](const JsonValue& each) {
      FieldReader{}.fields(each, states.emplace_back());
      if (states.size() > 1 && states.back().rank <= states[states.size() - 2].rank)
        each["rank"].refuse("is out of order");
    });
  }
  return states;
}

}  // namespace flopwatch::impl
