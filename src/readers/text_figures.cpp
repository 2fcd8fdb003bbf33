#include "readers/text_figures.hpp"

#include "readers/builder.hpp"

namespace flopwatch::impl {
namespace {

// What the greatest value and the ratio allow for the sum over ranks.
Bounds possible_sum(const Printed& max, const Printed& ratio, std::int32_t ranks) {
  if (!is_known(max.value)) return {};
  const Bounds most = max.bounds();
  Bounds least{0, most.high};
  if (ratio.value == 0) least.high = 0;
  if (ratio.value >= 1)
    least = {most.low / ratio.bounds().high, most.high / std::max(ratio.bounds().low, 1.0)};
  if (ranks == 1) return most;
  return {most.low + (ranks - 1) * least.low, (ranks - 1) * most.high + least.high};
}

// In e-notation, a printed zero is exact.
double sum_near(const Bounds& bounds, double printed) {
  return printed == 0 || !is_known(printed) ? printed : bounds.nearest(printed);
}

void add_gpu_figures(Cell& cell, const std::vector<Printed>& columns, std::int32_t ranks) {
  const double flops = cell[metric::flops].sum;
  const double gpu_flops = columns[5].value == 0 ? 0 : flops * columns[5].value / 100;
  set_spread(cell, metric::gpu_flops, spread_of_sum(gpu_flops));
  const double rate = 1e6 * columns[0].value;
  set_spread(cell, metric::gpu_time,
             {unknown, rate > 0 && gpu_flops > 0 ? gpu_flops / rate : unknown, unknown,
              unknown_rank, unknown_rank});
  set_spread(cell, metric::copies_to_gpu, spread_of_sum(columns[1].value * ranks));
  set_spread(cell, metric::bytes_to_gpu, spread_of_sum(columns[2].value * ranks * 1e6));
  set_spread(cell, metric::copies_from_gpu, spread_of_sum(columns[3].value * ranks));
  set_spread(cell, metric::bytes_from_gpu, spread_of_sum(columns[4].value * ranks * 1e6));
}

}  // namespace

Cell cell_of_stage(const StageRow& row, const Cell& run, std::int32_t ranks, bool is_old) {
  const auto& [time, time_share, flops, flop_share, messages, message_share, length, byte_share,
               reductions, reduction_share] = row;
  Cell cell;
  set_spread(cell, metric::count, unknown_spread);
  set_spread(cell, metric::time, spread_of_sum(time.value * ranks));
  set_spread(cell, metric::flops, spread_of_sum(flops.value));
  set_spread(cell, metric::messages, spread_of_sum(2 * messages.value));
  set_spread(
      cell, metric::message_bytes,
      spread_of_sum(length.value * (is_old ? run[metric::messages].sum : 2 * messages.value)));
  set_spread(cell, metric::reductions, spread_of_sum(reductions.value * ranks));
  return cell;
}

Cell cell_of_event(const EventRow& row, const Cell& run, const Cell& stage, std::int32_t ranks) {
  const auto with_percentages = [&](Bounds bounds, std::size_t column, MetricId id) {
    return bounds.narrow(row.of_stage[column].percent_of(stage[id].sum))
        .narrow(row.of_run[column].percent_of(run[id].sum));
  };
  Cell cell;

  const bool all_alike = ranks == 1 || (row.count_ratio.value == 1 && row.count.value < 20);
  set_spread(cell, metric::count,
             spread_of_ratio(row.count.value, row.count_ratio.value,
                             all_alike ? row.count.value * ranks : unknown));

  // Where PETSc withholds a GPU's time, its percentages are only those of launching kernels.
  const Bounds time =
      with_percentages(possible_sum(row.time, row.time_ratio, ranks), 0, metric::time);
  set_spread(
      cell, metric::time,
      spread_of_ratio(row.time.value, row.time_ratio.value,
                      ranks == 1 || !is_known(row.time.value) ? row.time.value : time.middle()));

  if (!is_known(row.time.value))
    set_spread(cell, metric::time_on_host, spread_of_sum(time.middle()));

  Bounds flops;
  flops.narrow(row.mflops.bounds() * (1e6 * row.time.value))
      .narrow(possible_sum(row.flops, row.flop_ratio, ranks));
  flops = with_percentages(flops, 1, metric::flops);
  set_spread(cell, metric::flops,
             spread_of_ratio(row.flops.value, row.flop_ratio.value,
                             ranks == 1 || row.flops.value == 0 ? sum_near(flops, row.flops.value)
                                                                : flops.middle()));

  const double messages = sum_near(with_percentages(row.messages.bounds() * 2, 2, metric::messages),
                                   2 * row.messages.value);
  const double bytes =
      sum_near(with_percentages(row.message_length.bounds() * messages, 3, metric::message_bytes),
               row.message_length.value * messages);
  set_spread(cell, metric::messages, spread_of_sum(messages));
  set_spread(cell, metric::message_bytes, spread_of_sum(bytes));
  set_spread(cell, metric::reductions,
             spread_of_sum(
                 sum_near(with_percentages(row.reductions.bounds() * ranks, 4, metric::reductions),
                          row.reductions.value * ranks)));

  for (std::size_t i = 0; i < row.memory.size(); ++i)
    set_spread(cell, static_cast<MetricId>(metric::heap_change + i),
               spread_of_sum(1e6 * row.memory[i].value));
  if (!row.gpu.empty()) add_gpu_figures(cell, row.gpu, ranks);
  return cell;
}

}  // namespace flopwatch::impl
