#pragma once

#include <flopwatch/types.h>

#include <array>
#include <cstdint>

#include "profile/metrics.hpp"

namespace flopwatch::impl {

using Status = flopwatch_status;
using EventId = flopwatch_event;
using StageId = flopwatch_stage;
using ClassId = flopwatch_class;
using CounterId = flopwatch_counter;
using GaugeId = std::int32_t;
using HandlerId = flopwatch_handler;
using GpuStream = void*;
using Object = flopwatch_object;
using Objects = std::array<const Object*, 4>;

inline constexpr std::int32_t no_id = FLOPWATCH_INVALID;
inline constexpr StageId main_stage = FLOPWATCH_MAIN_STAGE;
inline constexpr StageId all_stages = FLOPWATCH_ALL_STAGES;

// An id as a position in a table. A negative id is past the end of every table.
constexpr std::uint32_t position(std::int32_t id) { return static_cast<std::uint32_t>(id); }

constexpr MetricId metric_of(CounterId counter) {
  return metric::first_counter + position(counter);
}

}  // namespace flopwatch::impl
