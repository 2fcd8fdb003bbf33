#pragma once

#include <mpi.h>

#include <optional>
#include <string>

#include "adapters/mpi/channel.hpp"

namespace flopwatch::impl::mpi {

// MPI_COMM_WORLD, on some of whose ranks the program may run without flopwatch.
class World final : public RanksOf<Launch> {
 public:
  // A rank that is late, since MPI was running before it had the layer, leaves a sign for the
  // others, but does not wait for them.
  explicit World(bool is_late);

  bool was_spawned() const override;
  std::string identity() const override;
  std::string library_version() const override;
  Attendance call_roll(RollCall occasion, double seconds) override;
  void decline() override;
  void connect() override;

 private:
  bool is_published_ = false;
  std::optional<RollCall> last_roll_call_;
  bool are_all_here_ = false;
};

}  // namespace flopwatch::impl::mpi
