#include "adapters/mpi/world.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <utility>

#include "adapters/mpi/host.hpp"
#include "adapters/mpi/launcher.hpp"
#include "adapters/mpi/roll_call.hpp"
#include "adapters/mpi/waiting.hpp"

namespace flopwatch::impl::mpi {
namespace {

constexpr int own_tag = 32'117;

// For inside MPI_Init. It sends only to ranks that are known to be in there too, and these are the
// first messages between them, so none can meet one of the program's.
class AnnouncedNeighbours final : public Neighbours {
 public:
  bool is_present(Rank rank) override { return launcher::has_announced(rank); }
  void give_up_on(Rank /*rank*/) override {}

  void tell(Rank rank, bool are_all_present) override {
    check(PMPI_Send(&are_all_present, 1, MPI_BYTE, rank, own_tag, MPI_COMM_WORLD));
  }

  bool hear(Rank rank) override {
    bool are_all_present = false;
    MPI_Request request = MPI_REQUEST_NULL;
    check(PMPI_Irecv(&are_all_present, 1, MPI_BYTE, rank, own_tag, MPI_COMM_WORLD, &request));
    await([&](double /*waited*/) {
      int done = 0;
      check(PMPI_Test(&request, &done, MPI_STATUS_IGNORE));
      return done != 0;
    });
    return are_all_present;
  }
};

// MPI's name service, as yes-or-no answers under names that belong to one roll call of one job.
class Board {
 public:
  explicit Board(RollCall occasion)
      : prefix_{"flopwatch-" + launcher::identity() + '-' +
                std::to_string(static_cast<int>(occasion))} {}

  // With `from` equal to `to`, it is the rank's sign of life.
  bool post(Rank from, Rank to, bool answer) const {
    return succeeds([&] {
      return PMPI_Publish_name(name(from, to).data(), MPI_INFO_NULL, answer ? "y" : "n");
    });
  }

  std::optional<bool> read(Rank from, Rank to) const {
    std::array<char, MPI_MAX_PORT_NAME> answer{};
    const bool is_there = succeeds(
        [&] { return PMPI_Lookup_name(name(from, to).data(), MPI_INFO_NULL, answer.data()); });
    return is_there ? std::optional{answer[0] == 'y'} : std::nullopt;
  }

 private:
  std::array<char, 400> name(Rank from, Rank to) const {
    std::array<char, 400> text{};
    std::snprintf(text.data(), text.size(), "%s-%d-%d", prefix_.c_str(), from, to);
    return text;
  }

  // Which of these two gets the error depends on the version of MPI.
  template <class Call>
  static bool succeeds(Call call) {
    std::array<std::pair<MPI_Comm, MPI_Errhandler>, 2> programs{
        {{MPI_COMM_WORLD, {}}, {MPI_COMM_SELF, {}}}};
    for (auto& [comm, handler] : programs) {
      PMPI_Comm_get_errhandler(comm, &handler);
      PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    }
    const int result = call();
    for (auto& [comm, handler] : programs) {
      PMPI_Comm_set_errhandler(comm, handler);
      PMPI_Errhandler_free(&handler);
    }
    return result == MPI_SUCCESS;
  }

  std::string prefix_;
};

// For after MPI_Init, when any message could meet one of the program's.
class PublishedNeighbours final : public Neighbours {
 public:
  PublishedNeighbours(RollCall occasion, Rank rank, double seconds)
      : board_{occasion}, rank_{rank}, deadline_{PMPI_Wtime() + seconds} {}

  bool is_present(Rank rank) override {
    bool found = false;
    poll([&](double /*waited*/) {
      const bool is_last_try = PMPI_Wtime() >= deadline_;
      found = board_.read(rank, rank).has_value();
      return found || is_last_try;
    });
    return found;
  }

  void give_up_on(Rank rank) override { tell(rank, false); }
  void tell(Rank rank, bool are_all_present) override { board_.post(rank_, rank, are_all_present); }

  bool hear(Rank rank) override {
    std::optional<bool> answer;
    poll([&](double /*waited*/) { return (answer = board_.read(rank, rank_)).has_value(); });
    return answer == true;
  }

 private:
  // The probe lets the program's own messages move meanwhile.
  template <class IsDone>
  static void poll(IsDone is_done) {
    constexpr double longest_nap = 0.1;
    const auto probe_and_ask = [&](double waited) {
      int ignored = 0;
      PMPI_Iprobe(MPI_ANY_SOURCE, own_tag, MPI_COMM_WORLD, &ignored, MPI_STATUS_IGNORE);
      return is_done(waited);
    };
    await(probe_and_ask, longest_nap);
  }

  Board board_;
  Rank rank_;
  double deadline_;
};

}  // namespace

// The name service is one process, whose work grows with the square of the ranks.
World::World(bool is_late) : RanksOf{MPI_COMM_WORLD} {
  constexpr int most_ranks_for_names = 2048;
  is_published_ = is_late && size() > 1 && size() <= most_ranks_for_names &&
                  launcher::has_name_service() &&
                  Board{RollCall::at_report}.post(rank(), rank(), true);
}

// The rest tells how it was built.
std::string World::library_version() const {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  std::string line{version.data(), std::strcspn(version.data(), ",\n")};
  std::ranges::replace(line, '\t', ' ');
  return line;
}

bool World::was_spawned() const {
  MPI_Comm parent = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&parent);
  return parent != MPI_COMM_NULL;
}

std::string World::identity() const { return size() > 1 ? launcher::identity() : ""; }

Attendance World::call_roll(RollCall occasion, double seconds) {
  last_roll_call_ = occasion;
  Attendance attendance{Attendance::all, true};
  if (size() == 1) return attendance;
  if (occasion == RollCall::at_start && launcher::has_announced(rank())) {
    AnnouncedNeighbours neighbours;
    attendance = mpi::call_roll(neighbours, rank(), size());
  } else if (is_published_) {
    if (occasion == RollCall::at_init) Board{occasion}.post(rank(), rank(), true);
    PublishedNeighbours neighbours{occasion, rank(), seconds};
    attendance = mpi::call_roll(neighbours, rank(), size());
  } else {
    attendance = {launcher::has_several_programs() ? Attendance::only_some : Attendance::in_doubt,
                  rank() == 0};
  }
  are_all_here_ = attendance.kind == Attendance::all;
  return attendance;
}

void World::decline() {
  if (!std::exchange(is_published_, false)) return;
  PublishedNeighbours neighbours{RollCall::at_report, rank(), 0};
  if (rank() != 0) neighbours.give_up_on(parent_in_tree(rank()));
  for (const Rank child : Children{*this}) neighbours.give_up_on(child);
}

// Once all ranks are known to be here, any collective will do, but a late duplicate would run the
// program's callbacks. Otherwise it takes the one call that has a tag to keep it apart.
void World::connect() {
  if (size() == 1) return;
  MPI_Comm own = MPI_COMM_NULL;
  if (are_all_here_ && last_roll_call_ == RollCall::at_start) {
    check(PMPI_Comm_dup(MPI_COMM_WORLD, &own));
  } else if (are_all_here_) {
    check(PMPI_Comm_split(MPI_COMM_WORLD, 0, rank(), &own));
  } else {
    MPI_Group all{};
    PMPI_Comm_group(MPI_COMM_WORLD, &all);
    check(PMPI_Comm_create_group(MPI_COMM_WORLD, all, own_tag, &own));
    PMPI_Group_free(&all);
  }
  channel().open(own);
}

}  // namespace flopwatch::impl::mpi
