// What the text report says of work on GPUs.
#include <algorithm>
#include <array>

#include "reports/layout.hpp"
#include "reports/text_parts.hpp"

namespace flopwatch::impl::text {
namespace {

bool has_gpu_work(const Cell& cell) {
  constexpr std::array signs{metric::gpu_flops, metric::gpu_time, metric::gpu_spans,
                             metric::copies_to_gpu, metric::copies_from_gpu};
  return std::any_of(signs.begin(), signs.end(), [&](MetricId id) { return cell[id].sum > 0; });
}

double untimed_spans(const Cell& cell) {
  return cell[metric::gpu_spans].sum - cell[metric::gpu_device_spans].sum -
         cell[metric::gpu_host_spans].sum;
}

// A rate would be too high if it had flops whose time is missing.
bool has_gpu_time(const Cell& cell) {
  constexpr double negligible_share = 0.01;
  const double spans = cell[metric::gpu_spans].sum;
  const bool spans_cover_it =
      untimed_spans(cell) <= negligible_share * spans &&
      cell[metric::gpu_span_flops].sum >= (1 - negligible_share) * cell[metric::gpu_flops].sum;
  return cell[metric::gpu_time].max > 0 && (spans == 0 || spans_cover_it);
}

}  // namespace

// A log has these for its events alone.
bool uses_gpu(const Profile& profile) {
  return has_gpu_work(profile.total) ||
         std::any_of(profile.stages.begin(), profile.stages.end(), [](const StageProfile& stage) {
           return std::any_of(stage.events.begin(), stage.events.end(),
                              [](const auto& row) { return has_gpu_work(row.second); });
         });
}

bool may_outlast_the_host(const Cell& cell) {
  return cell[metric::gpu_flops].sum > 0 &&
         (!has_gpu_time(cell) || cell[metric::gpu_time].max > cell[metric::time].max);
}

void add_gpu_legend(std::string& out) {
  out +=
      "   Times are the host's, which does not wait for a GPU. Total Mflop/s is n/a where GPU work "
      "may have outlasted the event\n"
      "   GPU Mflop/s: the GPU flops of all ranks, in millions, over the greatest GPU time (n/a: "
      "not timed; see -log_view_gpu_time)\n"
      "   CpuToGpu, GpuToCpu: copies, and their millions of bytes, as a mean over ranks\n"
      "   GPU %F: the percentage of the event's flops that were on a GPU\n";
}

void add_gpu_columns(std::string& out, const Cell& cell, const Profile& profile) {
  const double flops = cell[metric::gpu_flops].sum;
  if (flops > 0 && !has_gpu_time(cell)) {
    out += "    n/a ";
  } else {
    out +=
        figures("   {:5.0f}", flops == 0 ? 0 : quotient(flops, cell[metric::gpu_time].max) / 1e6);
  }
  const auto mean = [&](MetricId id) { return quotient(cell[id].sum, profile.ranks()); };
  out += figures("   {:4.0f} {:3.2e} {:4.0f} {:3.2e} {:2.0f}", mean(metric::copies_to_gpu),
                 mean(metric::bytes_to_gpu) / 1e6, mean(metric::copies_from_gpu),
                 mean(metric::bytes_from_gpu) / 1e6, percent(flops, cell[metric::flops].sum));
}

void add_gpu_work(std::string& out, const Profile& profile) {
  if (!profile.knows(metric::gpu_spans) || !has_gpu_work(profile.total)) return;
  const auto columns = [](const Cell& cell) {
    if (!has_gpu_work(cell)) return Table::Row{};
    const double time = cell[metric::gpu_time].max;
    Table::Row row{time > 0 ? seconds(time) : "-", amount(cell[metric::gpu_spans].sum),
                   amount(untimed_spans(cell))};
    for (const MetricId id : {metric::gpu_flops, metric::copies_to_gpu, metric::bytes_to_gpu,
                              metric::copies_from_gpu, metric::bytes_from_gpu}) {
      row.push_back(amount(cell[id].sum));
    }
    return row;
  };
  add_section(out,
              "GPU work (the greatest time of any rank, added over its streams; the rest is summed "
              "over ranks):",
              by_stage_and_event(profile,
                                 {"GPU time", "Spans", "Untimed", "GPU flops", "Copies to",
                                  "Bytes to", "Copies from", "Bytes from"},
                                 columns));

  const Cell& total = profile.total;
  const std::string spans = counted(total[metric::gpu_spans].sum, "GPU span");
  if (const double on_host = total[metric::gpu_host_spans].sum; on_host > 0)
    print(out, "\nTimed on the host, since no GPU was in use: {:.0f} of {}.\n", on_host, spans);
  if (const double untimed = untimed_spans(total); untimed > 0) {
    print(out,
          "\nNot timed: {:.0f} of {}. Those were captured in a graph, started CUDA, met a driver "
          "error or a reset, or had not finished.\n",
          untimed, spans);
  }
}

}  // namespace flopwatch::impl::text
