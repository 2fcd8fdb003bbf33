#include "features/timeline/command/otf2_definitions.hpp"

#include <algorithm>
#include <stdexcept>

#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::timeline {
namespace {

// Analysers go by it to tell what kind of waiting to look for.
OTF2_RegionRole role_of(const Label& label) {
  if (label.kind == NameKind::stage) return OTF2_REGION_ROLE_CODE;
  if (!label.is_mpi_call()) return OTF2_REGION_ROLE_FUNCTION;
  const std::string_view name = label.name.text;
  const auto starts_with = [&](auto... starts) { return (name.starts_with(starts) || ...); };
  const auto has = [&](auto... parts) {
    return ((name.find(parts) != std::string_view::npos) || ...);
  };
  if (has("_init") && !has("end_init", "ecv_init")) return OTF2_REGION_ROLE_FUNCTION;
  if (name == "MPI_Barrier") return OTF2_REGION_ROLE_BARRIER;
  if (starts_with("MPI_All", "MPI_Reduce_scatter")) return OTF2_REGION_ROLE_COLL_ALL2ALL;
  if (starts_with("MPI_Bcast", "MPI_Scatter")) return OTF2_REGION_ROLE_COLL_ONE2ALL;
  if (starts_with("MPI_Reduce", "MPI_Gather")) return OTF2_REGION_ROLE_COLL_ALL2ONE;
  if (starts_with("MPI_Scan", "MPI_Exscan")) return OTF2_REGION_ROLE_COLL_OTHER;
  if (starts_with("MPI_File_")) return OTF2_REGION_ROLE_FILE_IO;
  if (has("Send", "send", "Recv", "recv", "robe")) return OTF2_REGION_ROLE_POINT2POINT;
  return OTF2_REGION_ROLE_FUNCTION;
}

template <class Container>
std::uint32_t count_of(const Container& container) {
  return static_cast<std::uint32_t>(container.size());
}

}  // namespace

void check(OTF2_ErrorCode code) {
  if (code != OTF2_SUCCESS) throw std::runtime_error{OTF2_Error_GetDescription(code)};
}

Otf2Definitions::Otf2Definitions(const JobIndex& index) : index_{index} {
  for (const auto& [rank, indexed] : index.ranks) processes_.emplace(rank, count_of(processes_));
}

void Otf2Definitions::add_location(Rank rank, const std::string& name, std::uint64_t events) {
  locations_.push_back({rank, name, events});
}

std::uint32_t Otf2Definitions::number_among(std::vector<const Label*>& kind, const Label& label) {
  if (label.number >= numbers_.size()) numbers_.resize(label.number + 1, OTF2_UNDEFINED_UINT32);
  if (numbers_[label.number] == OTF2_UNDEFINED_UINT32) {
    numbers_[label.number] = count_of(kind);
    kind.push_back(&label);
  }
  return numbers_[label.number];
}

OTF2_CommRef Otf2Definitions::communicator(std::uint64_t id) {
  const auto [entry, is_new] = communicators_by_id_.try_emplace(id, count_of(communicators_));
  if (is_new) communicators_.push_back(id);
  return entry->second;
}

const Otf2Definitions::Sides& Otf2Definitions::sides_of(CommunicatorTable::Number member_list) {
  const auto [entry, is_new] = sides_.try_emplace(member_list);
  if (is_new) {
    for (const CommunicatorTable::Member& member : index_.communicator_table().members(member_list))
      entry->second.at(static_cast<std::size_t>(member.side)).push_back(member);
  }
  return entry->second;
}

std::uint32_t Otf2Definitions::peer(const Communicator& communicator, std::int32_t rank) {
  const auto& members = sides_of(index_.communicator_table().of(communicator.id))
                            .at(static_cast<std::size_t>(communicator.side_of_peers()));
  const auto found = std::partition_point(members.begin(), members.end(),
                                          [=](const auto& member) { return member.rank < rank; });
  if (found == members.end() || found->rank != rank) return OTF2_UNDEFINED_UINT32;
  return communicator.id == Communicator::world_id
             ? processes_.at(found->rank_in_job)
             : static_cast<std::uint32_t>(found - members.begin());
}

OTF2_StringRef Otf2Definitions::string(const std::string& text) {
  const auto [entry, is_new] = strings_.try_emplace(text, count_of(strings_));
  if (is_new)
    check(OTF2_GlobalDefWriter_WriteString(writer_, entry->second, printable(text).c_str()));
  return entry->second;
}

void Otf2Definitions::write(OTF2_GlobalDefWriter* writer) {
  writer_ = writer;
  const auto from = static_cast<std::uint64_t>(index_.cut.from);
  check(OTF2_GlobalDefWriter_WriteClockProperties(
      writer_, 1'000'000'000, from, static_cast<std::uint64_t>(index_.cut.to) - from,
      static_cast<std::uint64_t>(index_.zero_since_1970) + from));
  write_places();
  write_labels();
  if (!communicators_.empty()) write_communicators();
}

void Otf2Definitions::write_places() {
  constexpr OTF2_SystemTreeNodeRef machine = 0;
  check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, machine, string("job"), string("machine"),
                                                 OTF2_UNDEFINED_SYSTEM_TREE_NODE));
  std::map<std::string, OTF2_SystemTreeNodeRef> hosts;
  for (const auto& [rank, indexed] : index_.ranks) {
    const auto [host, is_new] = hosts.try_emplace(indexed.identity.host, count_of(hosts) + 1);
    if (is_new)
      check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, host->second, string(host->first),
                                                     string("node"), machine));
    check(OTF2_GlobalDefWriter_WriteLocationGroup(
        writer_, processes_.at(rank), string(formatted("rank {}", rank)),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, host->second, OTF2_UNDEFINED_LOCATION_GROUP));
  }
  for (OTF2_LocationRef number = 0; const Location& location : locations_)
    check(OTF2_GlobalDefWriter_WriteLocation(writer_, number++, string(location.name),
                                             OTF2_LOCATION_TYPE_CPU_THREAD, location.events,
                                             processes_.at(location.rank)));
}

void Otf2Definitions::write_labels() {
  for (const Label* const label : regions_) {
    const OTF2_StringRef name = string(label->name.text);
    check(OTF2_GlobalDefWriter_WriteRegion(
        writer_, region(*label), name, name,
        string(label->kind == NameKind::stage ? "stage" : label->name.detail), role_of(*label),
        label->is_mpi_call() ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
        label->kind == NameKind::stage ? OTF2_REGION_FLAG_PHASE : OTF2_REGION_FLAG_NONE,
        string(label->is_mpi_call() ? "MPI" : ""), 0, 0));
  }
  for (const Label* const label : metrics_) {
    const bool is_gauge = label->kind == NameKind::gauge;
    const OTF2_MetricMemberRef member = metric(*label);
    check(OTF2_GlobalDefWriter_WriteMetricMember(
        writer_, member, string(label->name.text), string(""), OTF2_METRIC_TYPE_USER,
        is_gauge ? OTF2_METRIC_ABSOLUTE_POINT : OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_DOUBLE,
        OTF2_BASE_DECIMAL, 0, string(label->name.detail)));
    check(OTF2_GlobalDefWriter_WriteMetricClass(
        writer_, member, 1, &member, is_gauge ? OTF2_METRIC_ASYNCHRONOUS : OTF2_METRIC_SYNCHRONOUS,
        OTF2_RECORDER_KIND_CPU));
  }
}

OTF2_GroupRef Otf2Definitions::write_group(OTF2_GroupType type,
                                           const std::vector<std::uint64_t>& members) {
  check(OTF2_GlobalDefWriter_WriteGroup(writer_, groups_, string(""), type, OTF2_PARADIGM_MPI,
                                        OTF2_GROUP_FLAG_NONE, count_of(members), members.data()));
  return groups_++;
}

void Otf2Definitions::write_communicators() {
  check(OTF2_GlobalDefWriter_WriteParadigm(writer_, OTF2_PARADIGM_MPI, string("MPI"),
                                           OTF2_PARADIGM_CLASS_PROCESS));
  std::vector<std::uint64_t> main_threads;
  std::vector<std::uint64_t> everyone;
  for (std::size_t number = 0; number < locations_.size(); ++number) {
    if (number > 0 && locations_[number].rank == locations_[number - 1].rank) continue;
    everyone.push_back(main_threads.size());
    main_threads.push_back(number);
  }
  write_group(OTF2_GROUP_TYPE_COMM_LOCATIONS, main_threads);

  const OTF2_GroupRef world = write_group(OTF2_GROUP_TYPE_COMM_GROUP, everyone);

  std::map<std::pair<CommunicatorTable::Number, std::size_t>, OTF2_GroupRef> written;
  for (const std::uint64_t id : communicators_) {
    const CommunicatorTable::Number member_list = index_.communicator_table().of(id);
    const auto group = [&](std::size_t side) {
      const auto [entry, is_new] = written.try_emplace({member_list, side});
      if (!is_new) return entry->second;
      std::vector<std::uint64_t> processes;
      for (const CommunicatorTable::Member& member : sides_of(member_list).at(side))
        processes.push_back(processes_.at(member.rank_in_job));
      return entry->second = write_group(OTF2_GROUP_TYPE_COMM_GROUP, processes);
    };
    const bool is_world = id == Communicator::world_id;
    const OTF2_StringRef name = string(is_world ? "MPI_COMM_WORLD" : "communicator");
    if (is_world || !sides_of(member_list)[0].empty()) {
      check(OTF2_GlobalDefWriter_WriteComm(writer_, communicator(id), name,
                                           is_world ? world : group(0), OTF2_UNDEFINED_COMM,
                                           OTF2_COMM_FLAG_NONE));
    } else {
      const OTF2_GroupRef first = group(1);
      check(OTF2_GlobalDefWriter_WriteInterComm(writer_, communicator(id), name, first, group(2),
                                                OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    }
  }
}

}  // namespace flopwatch::impl::timeline
