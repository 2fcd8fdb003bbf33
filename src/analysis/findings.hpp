// What an expert would say of a profile.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"
#include "profile/rank_set.hpp"

namespace flopwatch::impl {

struct Finding {
  double seconds = unknown;  // that mending it could save, and that no other finding counts

  // Printable sentences, which are only for people.
  std::string what;
  std::string evidence;
  std::string advice;

  // Where it shows best. Each is empty if no particular one is concerned.
  std::string stage{};
  std::string event{};
  std::string function{};
  std::string line{};  // as in "solver.c:12"
  std::string file{};  // that the program reads or writes
  std::string host{};
  RankSet ranks{};  // those at which to look for the cause
  // The figure of that stage or event whose spread over ranks shows it.
  MetricId metric = metric::time;

  bool hides_others = false;  // any other finding would only show its effects
  std::string_view id{};      // filled in from its rule's row
};

// The most pressing first.
std::vector<Finding> findings_of(const Profile& profile);

// Of all that there can be.
std::vector<std::string_view> finding_ids();

}  // namespace flopwatch::impl
