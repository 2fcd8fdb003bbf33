#include "readers/json_states.hpp"

#include <algorithm>

namespace flopwatch::impl {
namespace {

template <class Choice, std::size_t count>
Choice choice_in(const JsonValue& from, const std::array<std::string_view, count>& names) {
  const auto* const found = std::find(names.begin(), names.end(), from.text());
  if (found == names.end()) from.refuse("is not one of the words that it may be");
  return static_cast<Choice>(found - names.begin());
}

OpenMpiCall mpi_call_in(const JsonValue& from) {
  const auto or_any = [](const JsonValue& value) {
    return value.is_null() ? OpenMpiCall::any : value.whole();
  };
  if (from["function"].text().empty()) from["function"].refuse("is empty");
  return {from["function"].text(),
          from["seconds"].number(),
          choice_in<PeerRole>(from["peer_is"], peer_role_names),
          or_any(from["peer"]),
          or_any(from["tag"]),
          from["in_world"].flag()};
}

ThreadState thread_in(const JsonValue& from) {
  ThreadState thread;
  thread.thread = from["thread"].whole();
  from["path"].for_each_item([&](const JsonValue& step) {
    const bool is_stage = step["kind"].text() == "stage";
    thread.path.push_back({step["name"].text(), is_stage, is_stage ? 0 : step["seconds"].number()});
  });
  if (const auto call = from.find("mpi")) thread.mpi = mpi_call_in(*call);
  return thread;
}

Origin origin_in(const JsonValue& from) {
  return {from["job"].text(),      from["job_size"].whole(), from["program"].text(),
          from["host"].text(),     from["process"].whole(),  from["process_space"].text(),
          from["started"].number()};
}

Activity activity_in(const JsonValue& from) {
  return {from["seconds"].number(), from["mpi_time"].number(), from["calls"].number(),
          from["flops"].number(),   from["sends"].number(),    from["sent_bytes"].number()};
}

RankState state_in(const JsonValue& from) {
  RankState state;
  state.rank = from["rank"].whole(0, INT32_MAX - 1);
  state.origin = origin_in(from);
  state.taken = from["taken"].number();
  state.interval = from["interval"].number();
  state.ending = choice_in<Ending>(from["ending"], ending_names);
  state.signal = from["signal"].text();
  state.abort_code = from["abort_code"].whole(INT32_MIN);
  state.recent = activity_in(from["recent"]);
  from["threads"].for_each_item(
      [&](const JsonValue& thread) { state.threads.push_back(thread_in(thread)); });
  if (state.threads.empty()) from["threads"].refuse("lacks the main thread");
  return state;
}

}  // namespace

std::vector<RankState> states_in(const JsonValue& root) {
  std::vector<RankState> states;
  if (const auto live = root.find("live")) {
    live->for_each_item([&](const JsonValue& each) {
      states.push_back(state_in(each));
      if (states.size() > 1 && states.back().rank <= states[states.size() - 2].rank)
        each["rank"].refuse("is out of order");
    });
  }
  return states;
}

}  // namespace flopwatch::impl
