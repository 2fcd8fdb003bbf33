#include <array>
#include <cmath>

#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "reports/layout.hpp"
#include "reports/per_rank.hpp"

namespace flopwatch::impl {
namespace {

// Python reads back the very name. Bytes that are not UTF-8 become surrogates, as in os.fsdecode.
std::string python_string(std::string_view name) {
  std::string out = "\"";
  while (!name.empty()) {
    const Character next = first_character(name);
    if (!next.valid) {
      print(out, "\\udc{:02x}", static_cast<std::uint32_t>(next.code));
    } else if (!next.printable) {
      print(out, "\\u{:04x}", static_cast<std::uint32_t>(next.code));
    } else {
      if (next.code == '"' || next.code == '\\') out += '\\';
      out += name.substr(0, next.length);
    }
    name.remove_prefix(next.length);
  }
  return out + '"';
}

std::string python_number(double value) {
  return std::isfinite(value) ? exact(value) : "float(\"" + general(value) + "\")";
}

std::string python_count(double value) {
  return std::isfinite(value) ? formatted("{:.0f}", value) : python_number(value);
}

std::string stage_key(const StageProfile& stage) {
  return "Stages[" + python_string(stage.name) + ']';
}

std::string event_key(const Profile& profile, std::uint32_t event) {
  return '[' + python_string(apart_from({"summary"}, profile.events[event].name)) + ']';
}

void add_python_work(std::string& out, const Values& values) {
  print(out, R"("numMessages" : {}, "messageLength" : {}, "numReductions" : {}, "flop" : {})",
        python_number(messages_in(values)), python_number(message_bytes_in(values)),
        python_number(values[metric::reductions]), python_number(values[metric::flops]));
  if (values[metric::annotated] != 0) {
    for (const auto& [title, first] :
         {std::pair{"dof", metric::first_dof}, {"error", metric::first_error}}) {
      print(out, R"(, "{}" : [)", title);
      for (MetricId slot = 0; slot < annotation_slots; ++slot) {
        print(out, "{}{}", slot > 0 ? ", " : "", python_number(values[first + slot]));
      }
      out += ']';
    }
  }
  out += "}\n";
}

constexpr std::array<std::pair<const char*, MetricId>, 7> python_totals{{
    {"LocalTimes", metric::time},
    {"LocalMessages", metric::messages},
    {"LocalMessageLens", metric::message_bytes},
    {"LocalReductions", metric::reductions},
    {"LocalFlop", metric::flops},
    {"LocalObjects", metric::objects},
    {"LocalMemory", metric::peak_memory},
}};

void add_python_declarations(std::string& out, const Profile& profile) {
  print(out, "size = {}\n", profile.ranks());
  for (const auto& [name, id] : python_totals) print(out, "{} = {{}}\n", name);
  out += "Stages = {}\n";
  for (const StageProfile& stage : profile.stages) {
    const std::string key = stage_key(stage);
    print(out, "{0} = {{}}\n{0}[\"summary\"] = {{}}\n", key);
    for (const auto& [event, cell] : stage.events) {
      print(out, "{}{} = {{}}\n", key, event_key(profile, event));
    }
  }
}

}  // namespace

std::string python_report(const Profile& profile) {
  require_every_rank(profile);
  std::string out;
  add_python_declarations(out, profile);
  for (const Bin& bin : profile.total.bins) {
    for (const auto& [name, id] : python_totals) {
      const double value = profile.knows(id) ? bin.sums[id] : unknown;
      print(out, "{}[{}] = {}\n", name, bin.first_rank,
            id == metric::objects ? python_count(value) : python_number(value));
    }
  }
  for (const Bin& bin : profile.total.bins) {
    const Rank rank = bin.first_rank;
    for (const StageProfile& stage : profile.stages) {
      const std::string key = stage_key(stage);
      const Values& total = values_on(rank, stage.total);
      print(out, R"({}["summary"][{}] = {{"time" : {}, )", key, rank,
            python_number(total[metric::time]));
      add_python_work(out, total);
      for (const auto& [event, cell] : stage.events) {
        const Values& values = values_on(rank, cell);
        print(
            out, R"({}{}[{}] = {{"count" : {}, "time" : {}, "syncTime" : {}, )", key,
            event_key(profile, event), rank, python_count(values[metric::count]),
            python_number(values[metric::time]),
            python_number(profile.knows(metric::sync_time) ? values[metric::sync_time] : unknown));
        add_python_work(out, values);
      }
    }
  }
  return out;
}

}  // namespace flopwatch::impl
