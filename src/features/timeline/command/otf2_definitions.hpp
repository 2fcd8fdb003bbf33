#pragma once

#include <otf2/otf2.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "features/timeline/command/replay.hpp"

namespace flopwatch::impl::timeline {

// Throws std::runtime_error.
void check(OTF2_ErrorCode code);

// What an archive's events refer to. OTF2 wants each kind numbered from 0 without gaps, so ranks
// and communicators are numbered over those that are there.
class Otf2Definitions {
 public:
  explicit Otf2Definitions(const JobIndex& index);

  // A location's number is its track's.
  void add_location(Rank rank, const std::string& name, std::uint64_t events);
  OTF2_RegionRef region(const Label& label) { return number_among(regions_, label); }
  OTF2_MetricRef metric(const Label& label) { return number_among(metrics_, label); }
  OTF2_CommRef communicator(std::uint64_t id);
  // OTF2_UNDEFINED_UINT32 if it is not there.
  std::uint32_t peer(const Communicator& communicator, std::int32_t rank);

  std::size_t locations() const { return locations_.size(); }
  void write(OTF2_GlobalDefWriter* writer);

 private:
  struct Location {
    Rank rank;
    std::string name;
    std::uint64_t events;
  };
  // Those that are there, by side.
  using Sides = std::array<std::vector<CommunicatorTable::Member>, 3>;

  const Sides& sides_of(CommunicatorTable::Number member_list);
  std::uint32_t number_among(std::vector<const Label*>& kind, const Label& label);
  OTF2_StringRef string(const std::string& text);
  void write_places();
  void write_labels();
  void write_communicators();
  OTF2_GroupRef write_group(OTF2_GroupType type, const std::vector<std::uint64_t>& members);

  const JobIndex& index_;
  OTF2_GlobalDefWriter* writer_ = nullptr;
  std::map<Rank, std::uint32_t> processes_;
  std::vector<Location> locations_;
  std::vector<const Label*> regions_;
  std::vector<const Label*> metrics_;
  std::vector<std::uint32_t> numbers_;        // by label
  std::vector<std::uint64_t> communicators_;  // their ids
  std::unordered_map<std::uint64_t, OTF2_CommRef> communicators_by_id_;
  std::map<CommunicatorTable::Number, Sides> sides_;
  std::map<std::string, OTF2_StringRef> strings_;
  OTF2_GroupRef groups_ = 0;
};

}  // namespace flopwatch::impl::timeline
