#include "reports/json_states.hpp"

#include "profile/unknown.hpp"

namespace flopwatch::impl {
namespace {

void write_mpi_call(JsonWriter& json, const OpenMpiCall& call) {
  const auto or_null = [](std::int32_t number) {
    return number != OpenMpiCall::any ? number : unknown;
  };
  json.key("function").value(call.function);
  json.key("seconds").value(call.seconds);
  json.key("peer_is").value(peer_role_names[static_cast<std::size_t>(call.role)]);
  json.key("peer").value(or_null(call.peer));
  json.key("tag").value(or_null(call.tag));
  json.key("in_world").value(call.in_world);
}

void write_thread(JsonWriter& json, const ThreadState& thread) {
  json.key("thread").value(thread.thread);
  json.key("path").objects(thread.path, [&](const Step& step) {
    json.key("kind").value(step.is_stage ? "stage" : "event");
    json.key("name").value(step.name);
    if (!step.is_stage) json.key("seconds").value(step.seconds);
  });
  if (!thread.mpi.function.empty())
    json.key("mpi").object([&] { write_mpi_call(json, thread.mpi); });
}

void write_origin(JsonWriter& json, const Origin& origin) {
  json.key("job").value(origin.job);
  json.key("job_size").value(origin.job_size);
  json.key("program").value(origin.program);
  json.key("host").value(origin.host);
  json.key("process").value(origin.process);
  json.key("process_space").value(origin.process_space);
  json.key("started").value(origin.started);
}

void write_activity(JsonWriter& json, const Activity& activity) {
  json.key("seconds").value(activity.seconds);
  json.key("mpi_time").value(activity.mpi_time);
  json.key("calls").value(activity.calls);
  json.key("flops").value(activity.flops);
  json.key("sends").value(activity.sends);
  json.key("sent_bytes").value(activity.sent_bytes);
}

}  // namespace

void write_states(JsonWriter& json, const std::vector<RankState>& states) {
  json.key("live").objects(states, [&](const RankState& state) {
    json.key("rank").value(state.rank);
    write_origin(json, state.origin);
    json.key("taken").value(state.taken);
    json.key("interval").value(state.interval);
    json.key("ending").value(ending_names[static_cast<std::size_t>(state.ending)]);
    json.key("signal").value(state.signal);
    json.key("abort_code").value(state.abort_code);
    json.key("recent").object([&] { write_activity(json, state.recent); });
    json.key("threads").objects(state.threads,
                                [&](const ThreadState& thread) { write_thread(json, thread); });
  });
}

}  // namespace flopwatch::impl
