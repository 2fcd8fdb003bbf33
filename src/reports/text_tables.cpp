// The tables that the text report shares with PETSc's.
#include <algorithm>
#include <array>
#include <cmath>

#include "profile/printable.hpp"
#include "reports/layout.hpp"
#include "reports/text_parts.hpp"

namespace flopwatch::impl::text {
namespace {

// PETSc's five quantities, summed over ranks. Both ends of a message count it, so messages and
// their bytes are halved. Every rank counts a reduction, so reductions are averaged.
struct Sums {
  double time;
  double flops;
  double messages;
  double bytes;
  double reductions;

  std::array<double, 5> percent_of(const Sums& whole) const {
    return {percent(time, whole.time), percent(flops, whole.flops),
            percent(messages, whole.messages), percent(bytes, whole.bytes),
            percent(reductions, whole.reductions)};
  }
};

Sums sums_of(const Cell& cell, const Profile& profile) {
  const auto sum = [&](MetricId id) { return cell[id].sum; };
  return {sum(metric::time), sum(metric::flops), messages_in(cell) / 2, message_bytes_in(cell) / 2,
          quotient(sum(metric::reductions), profile.ranks())};
}

// PETSc measures reductions against those of the first rank.
Sums run_sums(const Profile& profile) {
  Sums sums = sums_of(profile.total, profile);
  if (!profile.total.bins.empty()) {
    const Bin& first = profile.total.bins.front();
    sums.reductions = quotient(first.sums[metric::reductions], first.ranks);
  }
  return sums;
}

// A rank without the cell counts as 0, and so makes the ratio 0.
double ratio(const Cell& cell, MetricId id, const Profile& profile) {
  return cell.ranks < profile.ranks() ? 0 : quotient(cell[id].max, cell[id].min);
}

bool has_memory(const Profile& profile) { return profile.total[metric::peak_memory].max > 0; }

// The optional groups of columns.
struct Groups {
  explicit Groups(const Profile& profile)
      : memory{has_memory(profile) && profile.knows(metric::heap_change)}, gpu{uses_gpu(profile)} {}

  bool memory;
  bool gpu;
};

void add_legend(std::string& out, Groups groups) {
  out +=
      "An event includes the events inside it, so rows do not add up. A stage excludes those "
      "inside it.\n"
      "   Count: outermost calls, added over threads\n"
      "   Time: from begin to end, on the busiest thread\n"
      "   Max, Ratio: the highest value of any rank, and that over the lowest (0.0: some rank had "
      "none)\n"
      "   Mess, AvgLen: point-to-point messages of all ranks, and their mean size in bytes\n"
      "   Reduct: collective calls that carried data, as a mean over ranks\n"
      "   Global, Stage: the event's percentage of the whole run, and of its stage, in\n"
      "      %T time   %F flops   %M messages   %L bytes of messages   %R reductions\n"
      "   Total Mflop/s: the flops of all ranks, in millions, over the slowest rank's time\n";
  if (groups.gpu) add_gpu_legend(out);
  if (!groups.memory) return;
  out +=
      "   Memory of whole processes during the main thread's calls (other threads' show 0), added "
      "over ranks:\n"
      "      Malloc: change in the heap in use     EMalloc: most that a new peak stood above a "
      "call's end\n"
      "      MMalloc: rise of the resident peak    RMI: change in resident memory\n";
}

void add_event_row(std::string& out, const Cell& cell, const Sums& run, const Sums& stage,
                   const Profile& profile, Groups groups) {
  const Sums sums = sums_of(cell, profile);
  const auto fixed = [&](double value, std::size_t width, int precision = 0) {
    add_fixed(out += ' ', value, width, precision);
  };
  const auto scientific = [&](double value, int precision) {
    add_scientific(out += ' ', value, precision);
  };
  fixed(cell[metric::count].max, 7);
  fixed(ratio(cell, metric::count, profile), 3, 1);
  scientific(cell[metric::time].max, 4);
  fixed(ratio(cell, metric::time, profile), 3, 1);
  scientific(cell[metric::flops].max, 2);
  fixed(ratio(cell, metric::flops, profile), 3, 1);
  scientific(sums.messages, 1);
  scientific(quotient(sums.bytes, sums.messages), 1);
  scientific(sums.reductions, 1);
  for (const double share : sums.percent_of(run)) fixed(share, 2);

  const auto shares = sums.percent_of(stage);
  const double all_but_for_rounding = profile.run.read_from.empty() ? 100 + 1e-6 : 100.5;
  if (std::any_of(shares.begin(), shares.end(),
                  [=](double share) { return share > all_but_for_rounding; })) {
    out += " Multiple stages";
  } else {
    for (const double& share : shares) fixed(share, &share == shares.data() ? 3 : 2);
  }
  if (profile.run.producer == "flopwatch" && may_outlast_the_host(cell)) {
    out += "  n/a ";
  } else {
    fixed(quotient(sums.flops, cell[metric::time].max) / 1e6, 5);
  }
  if (groups.memory) {
    // Adding 0 turns the -0 of a small decrease into 0.
    const auto megabytes = [&](MetricId id) { return std::round(cell[id].sum / 1e6) + 0.0; };
    out += figures(" {:5.0f}   {:5.0f}   {:5.0f}   {:5.0f}", megabytes(metric::heap_change),
                   megabytes(metric::passing_memory), megabytes(metric::peak_rise),
                   megabytes(metric::resident_change));
  }
  if (groups.gpu) add_gpu_columns(out, cell, profile);
  out += '\n';
}

}  // namespace

void add_run_totals(std::string& out, const Profile& profile) {
  const Cell& total = profile.total;
  const auto add_row = [&](std::string_view title, MetricId id) {
    out += figures("{:<22}{:5.3e}   {:7.3f}", title, total[id].max, ratio(total, id, profile));
  };
  const auto add_mean = [&](MetricId id) {
    out += figures("   {:5.3e}", quotient(total[id].sum, profile.ranks()));
  };
  const auto add_halved = [&](std::string_view title, MetricId id, double mean) {
    out += figures("{:<22}{:5.3e}   {:7.3f}   {:5.3e}  {:5.3e}\n", title, total[id].max / 2,
                   ratio(total, id, profile), mean, total[id].sum / 2);
  };
  const Sums sums = sums_of(total, profile);

  out += "\n                         Max       Max/Min     Avg       Total\n";
  add_row("Time (sec):", metric::time);
  add_mean(metric::time);
  out += '\n';
  add_row("Objects:", metric::objects);
  add_mean(metric::objects);
  out += '\n';
  for (const auto& [title, id] : {std::pair{"Flops:", metric::flops},
                                  {"Flops/sec:", metric::flop_rate},
                                  {"Memory (bytes):", metric::peak_memory}}) {
    if (id == metric::peak_memory && !has_memory(profile)) continue;
    add_row(title, id);
    add_mean(id);
    out += figures("  {:5.3e}\n", total[id].sum);
  }
  add_halved("MPI Msg Count:", metric::messages, quotient(sums.messages, profile.ranks()));
  add_halved("MPI Msg Len (bytes):", metric::message_bytes, quotient(sums.bytes, sums.messages));
  add_row("MPI Reductions:", metric::reductions);
  out +=
      "\n\nFlops are as the program counted them. By convention, one real addition, subtraction,\n"
      "multiplication or division is one flop, so y = a x + y on real vectors of length N is 2N "
      "flops,\nand on complex ones 8N.\n";
}

void add_stage_summary(std::string& out, const Profile& profile) {
  if (std::none_of(profile.stages.begin(), profile.stages.end(), is_listed)) return;
  constexpr std::size_t least_width = 15;
  std::size_t width = least_width;
  for (const StageProfile& stage : profile.stages) {
    if (is_listed(stage)) width = widened(width, printable(stage.name));
  }
  print(out,
        "\nSummary of Stages:{0}   ----- Time ------  ----- Flop ------  --- Messages ---  "
        "-- Message Lengths --  -- Reductions --\n"
        "{0}                        Avg     %Total     Avg     %Total    Count   %Total     "
        "Avg         %Total    Count   %Total\n",
        std::string(width - least_width, ' '));

  const Sums run = run_sums(profile);
  for (std::size_t number = 0; number < profile.stages.size(); ++number) {
    const StageProfile& stage = profile.stages[number];
    if (!is_listed(stage)) continue;
    const Sums sums = sums_of(stage.total, profile);
    const auto shares = sums.percent_of(run);
    print(out, "{:2}: {}:", number, align_right(printable(stage.name), width));
    out += figures(
        " {:6.4e} {:5.1f}%  {:6.4e} {:5.1f}%  {:5.3e} {:5.1f}%  {:5.3e}      {:5.1f}%  {:5.3e} "
        "{:5.1f}%\n",
        quotient(sums.time, profile.ranks()), shares[0], sums.flops, shares[1], sums.messages,
        shares[2], quotient(sums.bytes, sums.messages), shares[3], sums.reductions, shares[4]);
  }
}

void add_event_table(std::string& out, const Profile& profile) {
  constexpr std::size_t least_width = 16;
  std::size_t width = least_width;
  for (const StageProfile& stage : profile.stages) {
    if (!is_listed(stage)) continue;
    for (const auto& [event, cell] : stage.events) {
      width = widened(width, printable(profile.events[event].name));
    }
  }
  std::size_t length = 120 + width - least_width;
  std::string upper;
  std::string lower;
  const Groups groups{profile};
  if (groups.memory) {
    length += 29;
    upper += "  Malloc EMalloc MMalloc RMI";
    lower += " Mbytes Mbytes Mbytes Mbytes";
  }
  if (groups.gpu) {
    length += 39;
    upper += "   GPU    - CpuToGpu -   - GpuToCpu - GPU";
    lower += " Mflop/s Count   Size   Count   Size  %F";
  }
  const std::string rule = std::string(length, '-') + '\n';
  out += '\n' + rule;
  add_legend(out, groups);
  print(out,
        "{0}Event{1}                Count      Time (sec)     Flop                              "
        "--- Global ---  --- Stage ----  Total{2}\n"
        "{1}                   Max Ratio  Max     Ratio   Max  Ratio  Mess   AvgLen  Reduct  "
        "%T %F %M %L %R  %T %F %M %L %R Mflop/s{3}\n{0}",
        rule, std::string(width - least_width, ' '), upper, lower);

  const Sums run = run_sums(profile);
  for (std::size_t number = 0; number < profile.stages.size(); ++number) {
    const StageProfile& stage = profile.stages[number];
    if (!is_listed(stage)) continue;
    print(out, "\n--- Event Stage {}: {}\n\n", number, printable(stage.name));
    const Sums stage_sums = sums_of(stage.total, profile);
    for (const auto& [event, cell] : stage.events) {
      if (!has_run(cell)) continue;
      out += align_left(printable(profile.events[event].name), width);
      add_event_row(out, cell, run, stage_sums, profile, groups);
    }
  }
  out += rule;
}

void add_object_table(std::string& out, const Profile& profile) {
  const auto has_objects = [](const StageProfile& stage) {
    return stage.visible && !stage.objects.empty();
  };
  if (std::none_of(profile.stages.begin(), profile.stages.end(), has_objects)) return;
  print(out, "\nObject Type          Creations   Destructions. {}.\n",
        profile.run.producer == "flopwatch" ? "Added over all ranks" : "Of rank 0");
  for (std::size_t number = 0; number < profile.stages.size(); ++number) {
    const StageProfile& stage = profile.stages[number];
    if (!has_objects(stage)) continue;
    print(out, "\n--- Event Stage {}: {}\n\n", number, printable(stage.name));
    for (const ObjectCount& count : stage.objects) {
      print(out, "{} {:5}          {:5}\n", align_right(printable(count.class_name), 20),
            count.created, count.destroyed);
    }
  }
}

}  // namespace flopwatch::impl::text
