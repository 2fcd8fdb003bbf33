#pragma once

#include <string>
#include <utility>
#include <vector>

#include "profile/fields.hpp"

namespace flopwatch::impl {

struct Variable {
  std::string name;
  std::string value;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("value", self.value);
  }
  bool operator==(const Variable&) const = default;
};

// What was run and with what, as rank 0 saw it. What looks like a secret is masked.
struct Provenance {
  std::string started;                 // as in ISO 8601, with the zone
  std::vector<std::string> arguments;  // without the program
  std::string scheduler_job;
  std::string mpi_version;
  std::vector<std::string> libraries;  // the paths of those that decide on speed
  std::vector<Variable> environment;   // likewise

  static void fields(auto& self, auto&& field) {
    field("started", self.started);
    field("arguments", self.arguments);
    field("scheduler_job", self.scheduler_job);
    field("mpi_version", self.mpi_version);
    field("libraries", self.libraries);
    field("environment", self.environment);
  }
  bool operator==(const Provenance&) const = default;
};

inline void join_part(Provenance& into, Provenance& from) {
  if (into.started.empty()) into = std::move(from);
}

}  // namespace flopwatch::impl
