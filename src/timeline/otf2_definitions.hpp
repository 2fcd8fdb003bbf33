#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "timeline/replay.hpp"

namespace flopwatch::impl::timeline {

// Throws std::runtime_error.
void check(OTF2_ErrorCode code);

// What an archive's events refer to. OTF2 wants each kind numbered from 0 without gaps, so ranks
// and communicators are numbered over those that are there.
class Otf2Definitions {
 public:
  explicit Otf2Definitions(const Survey& survey);

  // A location's number is its track's.
  void add_location(Rank rank, const std::string& name, std::uint64_t events);
  OTF2_RegionRef region(const Label& label) { return number_among(regions_, label); }
  OTF2_MetricRef metric(const Label& label) { return number_among(metrics_, label); }
  OTF2_CommRef communicator(std::uint64_t id) const { return communicators_.at(id).number; }
  // OTF2_UNDEFINED_UINT32 if it is not there.
  std::uint32_t peer(const Communicator& communicator, std::int32_t rank) const;

  std::size_t locations() const { return locations_.size(); }
  void write(OTF2_GlobalDefWriter* writer);

 private:
  struct Location {
    Rank rank;
    std::string name;
    std::uint64_t events;
  };
  struct Renumbered {
    OTF2_CommRef number;
    std::map<std::pair<std::int32_t, std::int32_t>, std::uint32_t> ranks;  // by side and rank
  };

  std::uint32_t number_among(std::vector<const Label*>& kind, const Label& label);
  OTF2_StringRef string(const std::string& text);
  void write_places();
  void write_labels();
  void write_communicators();
  OTF2_GroupRef write_group(OTF2_GroupType type, const std::vector<std::uint64_t>& members);

  const Survey& survey_;
  OTF2_GlobalDefWriter* writer_ = nullptr;
  std::map<Rank, std::uint32_t> processes_;
  std::vector<Location> locations_;
  std::vector<const Label*> regions_;
  std::vector<const Label*> metrics_;
  std::vector<std::uint32_t> numbers_;  // by label
  std::map<std::uint64_t, Renumbered> communicators_;
  std::map<std::string, OTF2_StringRef> strings_;
  OTF2_GroupRef groups_ = 0;
};

}  // namespace flopwatch::impl::timeline
