#include "record/handler.hpp"

namespace flopwatch::impl {

void Subscriptions::add(const Subscriptions& more) {
  const auto append = [&](auto... lists) {
    ((this->*lists).insert((this->*lists).end(), (more.*lists).begin(), (more.*lists).end()), ...);
  };
  using Self = Subscriptions;
  append(&Self::calls, &Self::mpi_calls, &Self::stages, &Self::stage_changes, &Self::stops,
         &Self::syncs, &Self::objects, &Self::object_names, &Self::gauges, &Self::transfers,
         &Self::mpi_file_calls, &Self::call_parts, &Self::receives_of_call, &Self::collectives,
         &Self::steps, &Self::gpu_spans, &Self::gpu_flops);
}

}  // namespace flopwatch::impl
