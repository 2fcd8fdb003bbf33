#include "features/timeline/command/otf2.hpp"

#include <flopwatch/types.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdarg>
#include <utility>

#include "features/timeline/command/caveats.hpp"
#include "features/timeline/command/otf2_definitions.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl::timeline {
namespace {

// The format lists collectives in OTF2's order.
static_assert(collective_named("Allreduce") == OTF2_COLLECTIVE_OP_ALLREDUCE &&
              collective_named("Reduce_scatter_block") == OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK);

std::uint64_t whole_bytes(double bytes) {
  return static_cast<std::uint64_t>(std::min(bytes, 0x1p63));
}

// Left to itself, the library gathers 128 MB for each location before it writes.
constexpr OTF2_MemoryCallbacks one_chunk_each{
    [](void*, OTF2_FileType, OTF2_LocationRef, void** held, std::uint64_t size) -> void* {
      return *held == nullptr ? *held = std::malloc(size) : nullptr;
    },
    [](void*, OTF2_FileType, OTF2_LocationRef, void** held, bool) {
      std::free(std::exchange(*held, nullptr));
    }};

constexpr OTF2_FlushCallbacks always_flush{[](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                              bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                           nullptr};

class Otf2Writer final : public TraceWriter {
 public:
  Otf2Writer(const JobIndex& index, const std::filesystem::path& folder)
      : index_{index}, definitions_{index} {
    // Its own messages name its source files, and some failures are told in no other way.
    OTF2_Error_RegisterCallback(
        [](void* self, const char*, std::uint64_t, const char*, OTF2_ErrorCode code, const char*,
           va_list) {
          OTF2_ErrorCode& first = static_cast<Otf2Writer*>(self)->first_error_;
          if (first == OTF2_SUCCESS && code > OTF2_SUCCESS) first = code;
          return first != OTF2_SUCCESS ? first : code;
        },
        this);
    // A group of all ranks must fit into one chunk.
    const std::uint64_t definition_chunk = std::clamp<std::uint64_t>(
        16 * index.ranks.size(), OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);
    archive_ = made(OTF2_Archive_Open(folder.c_str(), archive_name, OTF2_FILEMODE_WRITE,
                                      OTF2_CHUNK_SIZE_MIN, definition_chunk, OTF2_SUBSTRATE_POSIX,
                                      OTF2_COMPRESSION_NONE));
    check(OTF2_Archive_SetFlushCallbacks(archive_, &always_flush, nullptr));
    check(OTF2_Archive_SetMemoryCallbacks(archive_, &one_chunk_each, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
    check(OTF2_Archive_OpenEvtFiles(archive_));
  }
  // After a failed write the library cannot close an archive safely, so that one is abandoned.
  ~Otf2Writer() override { OTF2_Error_RegisterCallback(nullptr, nullptr); }
  Otf2Writer(const Otf2Writer&) = delete;
  Otf2Writer& operator=(const Otf2Writer&) = delete;

  void begin_rank(Rank rank, const IndexedRank& /*indexed*/) override { rank_ = rank; }

  void add_track(std::uint32_t /*slot*/, const Track& track) override {
    if (track.is_the_threads_own) own_track_ = track.number;
    locations_.push_back({made(OTF2_Archive_GetEvtWriter(archive_, track.number)), track.name});
  }

  void end_thread() override {
    for (const Location& location : std::exchange(locations_, {})) {
      std::uint64_t events = 0;
      check(OTF2_EvtWriter_GetNumberOfEvents(location.writer, &events));
      check(OTF2_Archive_CloseEvtWriter(archive_, location.writer));
      definitions_.add_location(rank_, location.name, events);
    }
    totals_.clear();
  }

  void enter(std::uint32_t track, const Label& label, Nanoseconds time) override {
    Location& location = before_region(track, time);
    check(
        OTF2_EvtWriter_Enter(location.writer, nullptr, location.last, definitions_.region(label)));
  }
  void leave(std::uint32_t track, const Slice& slice) override {
    Location& location = before_region(track, slice.end);
    check(OTF2_EvtWriter_Leave(location.writer, nullptr, location.last,
                               definitions_.region(slice.label)));
  }

  void sample(const Label& gauge, Nanoseconds time, double value) override {
    locations_.front().move_to(time);
    write_metric(definitions_.metric(gauge), value);
  }
  void log_work(const Label& metric, double amount) override {
    totals_[definitions_.metric(metric)] += amount;
  }

  void transfer(const Transfer& transfer, Nanoseconds entered, Nanoseconds done) override {
    Location& own = locations_.front();
    if (transfer.kind == Transfer::Kind::post)
      return check(
          OTF2_EvtWriter_MpiIrecvRequest(own.writer, nullptr, own.move_to(done), transfer.ticket));
    if (transfer.communicator.id == Communicator::unknown_id) return;
    const std::uint32_t peer = definitions_.peer(transfer.communicator, transfer.peer);
    if (transfer.peer >= 0 && peer == OTF2_UNDEFINED_UINT32) return;  // a root that is not there
    const OTF2_CommRef comm = definitions_.communicator(transfer.communicator.id);
    const auto tag = static_cast<std::uint32_t>(transfer.tag);
    const std::uint64_t bytes = whole_bytes(transfer.bytes);
    if (transfer.kind == Transfer::Kind::collective) {
      check(OTF2_EvtWriter_MpiCollectiveBegin(own.writer, nullptr, own.move_to(entered)));
      check(OTF2_EvtWriter_MpiCollectiveEnd(own.writer, nullptr, own.move_to(done),
                                            static_cast<OTF2_CollectiveOp>(transfer.collective),
                                            comm,
                                            transfer.peer < 0 ? special_root(transfer.peer) : peer,
                                            bytes, whole_bytes(transfer.bytes_taken)));
    } else if (transfer.kind == Transfer::Kind::send) {
      check(OTF2_EvtWriter_MpiSend(own.writer, nullptr, own.move_to(entered), peer, comm, tag,
                                   bytes));
    } else if (transfer.ticket % ticket_step != 0) {
      check(OTF2_EvtWriter_MpiIrecv(own.writer, nullptr, own.move_to(done), peer, comm, tag, bytes,
                                    transfer.ticket));
    } else {
      check(OTF2_EvtWriter_MpiRecv(own.writer, nullptr, own.move_to(done), peer, comm, tag, bytes));
    }
  }

  // Readers expect a file of local definitions for each location, though it is empty.
  void finish() override {
    check(OTF2_Archive_CloseEvtFiles(archive_));
    check(OTF2_Archive_OpenDefFiles(archive_));
    for (OTF2_LocationRef location = 0; location < definitions_.locations(); ++location)
      check(OTF2_Archive_CloseDefWriter(archive_,
                                        made(OTF2_Archive_GetDefWriter(archive_, location))));
    check(OTF2_Archive_CloseDefFiles(archive_));
    definitions_.write(made(OTF2_Archive_GetGlobalDefWriter(archive_)));

    check(OTF2_Archive_SetCreator(archive_, "flopwatch " FLOPWATCH_VERSION));
    check(OTF2_Archive_SetDescription(
        archive_, formatted("{}", fmt::join(caveats_of(index_), "; ")).c_str()));
    check(OTF2_Archive_SetProperty(archive_, "FLOPWATCH::CLOCK_ERROR_SECONDS",
                                   formatted("{}", index_.clock_error_in_seconds()).c_str(), true));
    check(first_error_);
    check(OTF2_Archive_Close(archive_));
    check(first_error_);
  }

 private:
  struct Location {
    OTF2_EvtWriter* writer;
    std::string name;
    OTF2_TimeStamp last = 0;

    // A send is told after whatever a callback recorded inside its call.
    OTF2_TimeStamp move_to(Nanoseconds time) {
      return last = std::max(last, static_cast<OTF2_TimeStamp>(time));
    }
  };

  static std::uint32_t special_root(std::int32_t root) {
    return root == Transfer::root_is_here            ? OTF2_COLLECTIVE_ROOT_SELF
           : root == Transfer::root_is_in_this_group ? OTF2_COLLECTIVE_ROOT_THIS_GROUP
                                                     : OTF2_COLLECTIVE_ROOT_NONE;
  }

  template <class Handle>
  Handle* made(Handle* handle) const {
    if (handle == nullptr) check(first_error_ != OTF2_SUCCESS ? first_error_ : OTF2_ERROR_INVALID);
    return handle;
  }

  // Viewers take a rate from two values in a row, so each enter and leave has them all.
  Location& before_region(std::uint32_t track, Nanoseconds time) {
    Location& location = locations_[track - own_track_];
    location.move_to(time);
    if (track != own_track_) return location;
    for (const auto& [metric, total] : totals_) write_metric(metric, total);
    return location;
  }

  void write_metric(OTF2_MetricRef metric, double value) {
    constexpr OTF2_Type type = OTF2_TYPE_DOUBLE;
    const OTF2_MetricValue stored{.floating_point = value};
    check(OTF2_EvtWriter_Metric(locations_.front().writer, nullptr, locations_.front().last, metric,
                                1, &type, &stored));
  }

  const JobIndex& index_;
  Otf2Definitions definitions_;
  OTF2_Archive* archive_ = nullptr;
  OTF2_ErrorCode first_error_ = OTF2_SUCCESS;
  Rank rank_ = 0;
  std::uint32_t own_track_ = 0;
  std::vector<Location> locations_;  // the thread's
  std::map<OTF2_MetricRef, double> totals_;
};

}  // namespace

std::unique_ptr<TraceWriter> otf2_writer(const JobIndex& index,
                                         const std::filesystem::path& folder) {
  return std::make_unique<Otf2Writer>(index, folder);
}

}  // namespace flopwatch::impl::timeline
