#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/row.hpp"
#include "readers/read.hpp"
#include "rig.hpp"

namespace flopwatch::impl {

struct Reads : testing::Test {
  Profile read(std::string_view bytes) {
    options.warn = [this](const ReadError& warning) { warnings.push_back(describe(warning)); };
    return read_profile(source_of(bytes), options);
  }

  // "LINE: message"
  std::string refusal(std::string_view bytes) {
    try {
      read(bytes);
    } catch (const ReadError& error) {
      return describe(error);
    }
    return "it was read";
  }

  static std::string describe(const ReadError& error) {
    return std::to_string(error.line) + ": " + error.what();
  }

  static std::string edited(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
    return text;
  }

  ReadOptions options;
  std::vector<std::string> warnings;
};

inline Row event_of(const Profile& profile, std::string_view name) {
  for (const Row& stage : Row{profile}.stages()) {
    for (const Row& event : stage.events()) {
      if (event.event_name() == name) return event;
    }
  }
  throw std::out_of_range{std::string{name}};
}

}  // namespace flopwatch::impl
