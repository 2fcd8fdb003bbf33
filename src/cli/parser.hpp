// Subcommands as CLI11 parses them. Only main.cpp includes this, since CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/manual.hpp"
#include "cli/subcommand.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::cli {

// A bare 0.05 could be meant as 5%, so it is not taken for 0.05%.
inline double fraction_in(std::string_view text, const char* option) {
  const bool has_sign = text.ends_with('%');
  const auto percent = number_from(text.substr(0, text.size() - (has_sign ? 1 : 0)));
  if (!percent || *percent < 0 || (!has_sign && *percent > 0 && *percent < 1))
    throw std::invalid_argument{
        formatted("{} takes a percentage such as 5%, not {}", option, quote(text))};
  return *percent / 100;
}

// As far as features see it, and with the options that the core's subcommands share.
class Subcommand final : public SubcommandOptions {
 public:
  Subcommand(CLI::App& parent, const char* name, const char* description, const char* examples)
      : app_{*parent.add_subcommand(name, description)} {
    app_.footer(std::string{"Examples:\n"} + examples);
  }

  void argument(const char* name, const char* help, std::string& value) override {
    app_.add_option(name, value, help)->required()->type_name("");
  }
  void flag(const char* names, const char* help, bool& value) override {
    app_.add_flag(names, value, help);
  }
  void option(const char* names, const char* value, const char* help,
              const std::function<void(const std::string&)>& take) override {
    app_.add_option_function<std::string>(names, take, help)->type_name(value);
  }

  void add_output(CommonOptions& common) {
    option("-o,--output", "FILE", "Writes there instead of to standard output",
           [&](const auto& path) { common.output = path; });
  }

  void add_common(CommonOptions& common) {
    add_output(common);
    option("--log", "N",
           "Which of several logs in a file, or jobs in a folder, to read; by default the last",
           [&](const auto& n) { common.reading.log = whole_in<std::size_t>(n, 1, "--log"); });
    option("--assume-ranks", "N", "How many ranks ran, for a log that does not say",
           [&](const auto& n) { common.reading.assumed_ranks = whole_in(n, 1, "--assume-ranks"); });
    app_.add_flag("--keep-going", common.reading.keep_going,
                  "Reads what it can of a damaged or cut-off log");
  }

  // Unlike an option's, each use of it counts.
  void patterns(const char* name, const char* help, std::vector<std::string>& values) {
    app_.add_option(name, values, help)->type_name("PATTERN")->allow_extra_args(false);
  }

  void add_rows(std::vector<std::string>& metrics, RowChoice& rows, double& least_share) {
    option(
        "--metric", "M,...",
        "time (the default), count, flops, messages, bytes, reductions, any saved metric such as "
        "cpu_time, mpi_calls or peak_resident, or a counter",
        [&](const std::string& names) { metrics = CLI::detail::split(names, ','); });
    patterns("--event", "Only events with that in their name, or that match it if it has * or ?",
             rows.events);
    patterns("--stage", "Only such stages, with their events", rows.stages);
    option("--ignore-below", "PERCENT",
           "The share of the run below which a row's time does not matter; by default 2%",
           [&](const auto& text) {
             least_share = fraction_in(text, "--ignore-below");
             if (least_share >= 1)
               throw std::invalid_argument{"--ignore-below takes less than 100%"};
           });
  }

  // It takes the first so many formats.
  template <std::size_t formats = static_cast<std::size_t>(StudyFormat::csv)>
  void add_study(StudyChoices& choices) {
    static constexpr auto names = std::span{study_format_names}.first<formats>();
    option("-f,--format", "F", formatted("{}", fmt::join(names, ", ")).c_str(),
           [&](const auto& name) {
             choices.format = choice_named<StudyFormat>(name, names, "--format");
           });
    option("--top", "N",
           choices.rows == SIZE_MAX ? "How many rows to show; by default all"
                                    : "How many rows to show; by default 20",
           [&](const auto& n) { choices.rows = whole_in<std::size_t>(n, 1, "--top"); });
  }

  void add_per_step(WarmUp& warm_up) {
    app_.add_flag_callback(
        "--per-step", [&] { warm_up = warm_up.value_or(1); },
        "Compares one mean step of each run, so that their lengths may differ");
    option("--warm-up", "N", "The same, with the first N steps left out; by default 1",
           [&](const auto& n) { warm_up = whole_in<std::int64_t>(n, 1, "--warm-up"); });
  }

  CLI::App* operator->() { return &app_; }

 private:
  CLI::App& app_;
};

inline CommandHelp help_of(const CLI::App& app) {
  CommandHelp help{app.get_name(), app.get_description(), app.get_footer(), {}};
  for (const CLI::Option* option : app.get_options()) {
    const bool takes_a_value = option->get_expected_max() > 0 && option->get_type_size_max() > 0;
    OptionHelp& each = help.options.emplace_back(
        OptionHelp{{}, takes_a_value ? option->get_type_name() : "", option->get_description()});
    for (const std::string& name : option->get_snames()) each.names.push_back('-' + name);
    for (const std::string& name : option->get_lnames()) each.names.push_back("--" + name);
    if (each.names.empty()) each.names.push_back(option->get_name());
  }
  return help;
}

}  // namespace flopwatch::impl::cli
