#include "reports/json.hpp"

#include <type_traits>
#include <vector>

#include "profile/exit_status_field.hpp"
#include "profile/json_text.hpp"
#include "reports/json_cells.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl {
namespace {

// Up to this length, all rows of a list get the same standard metrics, so that it reads as a table.
// In a longer one, the zeros would take too much room.
constexpr std::size_t longest_table = 1024;

// It follows the structures' lists of fields. The overloads are for what those cannot say: names in
// place of positions, and keys that follow from others.
class ProfileWriter {
 public:
  ProfileWriter(JsonWriter& json, const Profile& profile, const std::vector<RankState>& states)
      : json_{json}, profile_{profile}, states_{states} {}

  void write_all() {
    json_.key("format").value(json_format_name);
    json_.key("version").value(json_format_version);
    // It comes first, so that `top` can stop reading there.
    member("live", states_, Form{.is_optional = true});
    fields(profile_);
    if (has_tree_columns())
      json_.key("tree_columns").compact([&] {
        json_.object([&] { write_tree_columns(json_, profile_); });
      });
  }

 private:
  template <class Structure>
  void fields(const Structure& structure) {
    for_each_field(structure, [this](std::string_view key, const auto& field, const Form& form) {
      this->member(key, field, form);
    });
  }

  template <class T>
  void member(std::string_view key, const T& field, const Form& form) {
    if (!form.is_saved || (form.is_optional && field == T{})) return;
    if constexpr (HasFields<T>) {
      if (key == flattened) return members(field);
    }
    json_.key(key);
    value(field, form);
  }

  template <class Structure>
  void members(const Structure& structure) {
    fields(structure);
  }

  template <class T>
  void value(const T& field, const Form& form) {
    if constexpr (HasFields<T>) {
      json_.object([&] { members(field); });
    } else if constexpr (IsList<T>) {
      json_.list(field, [&](const auto& item) { value(item, Form{}); });
    } else if constexpr (std::is_enum_v<T>) {
      json_.value(form.words[static_cast<std::size_t>(field)]);
    } else if constexpr (std::is_same_v<T, bool>) {
      form.words.empty() ? json_.value(field) : json_.value(form.words[field ? 1 : 0]);
    } else if constexpr (std::is_integral_v<T>) {
      form.is_nullable&& field == static_cast<T>(-1) ? json_.value(unknown) : json_.value(field);
    } else if constexpr (!IsMap<T>) {  // which is never saved as a field
      json_.value(field);
    }
  }

  void value(const ExitStatus& status, const Form& /*form*/) {
    const ExitStatusField text = exit_status_field(status);
    json_.verbatim({text.data(), text.size()});
  }

  void members(const Run& run) {
    fields(run);
    if (run.is_cut_short) json_.key("early_end").value(early_end_text(run));
  }

  void members(const Metric& each) {
    fields(each);
    json_.key("counter").value(&each - profile_.metrics.data() >= metric::first_counter);
  }

  // A snapshot is written again and again, and its one rank's figures are in the spreads too.
  void members(const Cell& cell) {
    std::vector<MetricId> ids = write_spreads(json_, profile_, cell, always_);
    if (cell.ranks > 0 && !(is_in_long_list_ && is_snapshot() && always_[metric::count]))
      write_per_rank(json_, profile_, cell, bin_width_, std::move(ids));
  }

  void members(const TreeNode& node) {
    json_.key("id").value(&node - profile_.tree.data());
    if (node.kind != NodeKind::other_threads)
      json_.key("name").value(node.kind == NodeKind::event ? profile_.events[node.name].name
                                                           : profile_.stages[node.name].name);
    fields(node);
  }

  // The stages' events follow, in one list of their own.
  void member(std::string_view key, const std::vector<StageProfile>& stages, const Form& form) {
    json_.key(key);
    as_table(
        [&](auto visit) {
          for (const StageProfile& stage : stages) visit(stage.total);
        },
        [&] { value(stages, form); });

    json_.key("events");
    as_table(
        [&](auto visit) {
          for (const StageProfile& stage : stages) for_each_cell(stage.events, visit);
        },
        [&] { json_.list(stages, [&](const StageProfile& stage) { write_events(stage); }); });
  }

  void write_events(const StageProfile& stage) {
    for (const auto& row : stage.events) {
      json_.object([&] {
        json_.key("stage").value(stage.name);
        json_.key("name").value(profile_.events[row.first].name);
        members(row.second);
      });
    }
  }

  void member(std::string_view key, const std::vector<TreeNode>& tree, const Form& form) {
    json_.key(key);
    if (has_tree_columns()) return json_.verbatim("[]");
    bin_width_ = profile_.tree_bin_width();
    as_table([&](auto visit) { for_each_cell(tree, visit); }, [&] { value(tree, form); });
    bin_width_ = profile_.bin_width;
  }

  // These are mostly numbers.
  void value(const Stacks& part, const Form& /*form*/) { compactly(part); }
  void value(const Traffic& part, const Form& /*form*/) { compactly(part); }
  void value(const Steps& part, const Form& /*form*/) { compactly(part); }
  void value(const Spans& part, const Form& /*form*/) { compactly(part); }

  template <class Part>
  void compactly(const Part& part) {
    json_.compact([&] { json_.object([&] { fields(part); }); });
  }

  // They lose nothing, since each node has one bin. One rank's final profile keeps its rows, which
  // are written only once.
  bool has_tree_columns() const {
    return profile_.has_large_tree() && (profile_.tree_is_summed || is_snapshot());
  }
  bool is_snapshot() const { return profile_.ranks() == 1 && !states_.empty(); }

  template <class VisitCells, class Write>
  void as_table(VisitCells visit_cells, Write write) {
    std::size_t rows = 0;
    visit_cells([&](const Cell& cell) {
      if (++rows <= longest_table) always_ |= metrics_in(cell);
    });
    is_in_long_list_ = rows > longest_table;
    if (is_in_long_list_) always_ = usual_metrics(profile_);
    json_.compact(write);
    is_in_long_list_ = false;
    always_ = usual_metrics(profile_);
  }

  JsonWriter& json_;
  const Profile& profile_;
  const std::vector<RankState>& states_;
  // For the cells of the list that is being written.
  bool is_in_long_list_ = false;
  std::int32_t bin_width_ = profile_.bin_width;
  StandardMetrics always_ = usual_metrics(profile_);
};

}  // namespace

void write_json_report(const Profile& profile, const TextSink& sink) {
  write_json_report(profile, profile.states, sink);
}

void write_json_report(const Profile& profile, const std::vector<RankState>& states,
                       const TextSink& sink) {
  JsonWriter::stream(sink, [&](JsonWriter& json) {
    ProfileWriter{json, profile, states}.write_all();
  });
}

std::string json_report(const Profile& profile) {
  std::string text;
  write_json_report(profile, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace flopwatch::impl
