// What all readers share.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// 4 GiB around the largest log.
inline constexpr std::uint64_t max_input_bytes = std::uint64_t{5} << 30;
inline constexpr std::size_t max_log_bytes = std::size_t{1} << 30;
inline constexpr std::size_t max_nesting = 2100;
inline constexpr std::int32_t most_ranks = 1 << 30;

// What is wrong with an input. The message is printable.
struct ReadError : std::runtime_error {
  explicit ReadError(const std::string& message, std::uint64_t at_line = 0)
      : runtime_error{message}, line{at_line} {}

  std::uint64_t line;  // 0 if it concerns no one line
};

struct ReadOptions {
  std::size_t log = 0;             // which of several in the input, from 1; 0 is the last
  std::int32_t assumed_ranks = 0;  // for a log that does not say
  bool keep_going = false;
  std::function<void(const ReadError&)> warn = [](const ReadError&) {};
};

struct Line {
  std::uint64_t number;
  std::string_view text;
};

// One log, cut out of the input and rid of the labels and quoting around it.
struct Excerpt {
  enum class Kind : std::uint8_t { text, csv, flame_graph, xml, json };

  void add(std::uint64_t number, std::string_view line);
  std::vector<Line> lines() const;
  // Of a place in `text`.
  std::uint64_t line_at(std::size_t offset) const;

  Kind kind = Kind::text;
  std::string text;            // each line ends in '\n'
  bool seems_cut_off = false;  // it ends in mid-line, or with its brackets open

 private:
  // A line's place here and its number in the input, wherever the numbers jump.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> jumps_;
  std::uint64_t count_ = 0;
};

// Damage that leaves the rest of a log readable. It throws, unless the options say to keep going;
// then it warns, and notes in the profile that it is incomplete.
void report_damage(const ReadError& damage, const ReadOptions& options, Profile& profile);

// The same for a log that is valid as it stands, but shows signs of being cut short. It never
// throws.
void report_gap(const ReadError& sign, const ReadOptions& options, Profile& profile);

// The position in `jobs`, which has their printable names, of the one that the options choose. If
// they choose none, it is `usual`, with a warning that there are others.
std::size_t choose_job(const std::vector<std::string>& jobs, std::size_t usual,
                       const ReadOptions& options);

// Each throws ReadError.
Profile read_text(const Excerpt& log, const ReadOptions& options);
Profile read_csv(const Excerpt& log, const ReadOptions& options);
Profile read_flame_graph(const Excerpt& log, const ReadOptions& options);
Profile read_xml(const Excerpt& log, const ReadOptions& options);
Profile read_json(const Excerpt& log, const ReadOptions& options);

}  // namespace flopwatch::impl
