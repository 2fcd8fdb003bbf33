#include "analysis/scaling.hpp"

#include <algorithm>
#include <stdexcept>

#include "analysis/per_step.hpp"
#include "analysis/petsc_events.hpp"
#include "analysis/wording.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl {
namespace {

constexpr double good_enough = 0.7;

// The profiles of a study, by rising size.
struct Study {
  std::size_t points() const { return starts.size() - 1; }
  std::span<const Profile> at(std::size_t point) const {
    return std::span{profiles}.subspan(starts[point], starts[point + 1] - starts[point]);
  }
  template <class Figure>
  double median_at(std::size_t point, Figure figure) const {
    std::vector<double> values;
    for (const Profile& profile : at(point)) values.push_back(figure(profile));
    return median(std::move(values));
  }

  std::vector<Profile> profiles;
  std::vector<std::size_t> starts{};  // the place of each point's first profile, and the end
};

// Cores go by the name of what varies, if only one thing does.
ScalingAxis axis_for(const std::vector<Profile>& profiles, ScalingAxis wanted) {
  const auto varies = [&](auto figure) {
    return std::ranges::adjacent_find(profiles, std::not_equal_to{}, figure) != profiles.end();
  };
  if (wanted != ScalingAxis::cores) return wanted;
  if (!varies(threads_of)) return ScalingAxis::ranks;
  return varies(&Profile::ranks) ? ScalingAxis::cores : ScalingAxis::threads;
}

ScalingPoint point_of(const Profile& profile, ScalingAxis axis) {
  const std::int32_t threads = threads_of(profile);
  const double size = (axis != ScalingAxis::threads ? 1.0 * profile.ranks() : 1) *
                      (axis != ScalingAxis::ranks ? threads : 1);
  return {size, profile.ranks(), threads};
}

void add_points(Scaling& scaling, Study& study) {
  const auto key = [&](const Profile& profile) {
    const ScalingPoint point = point_of(profile, scaling.axis);
    return std::tuple{point.size, point.ranks, point.threads};
  };
  std::ranges::stable_sort(study.profiles, {}, key);
  for (std::size_t i = 0; i < study.profiles.size(); ++i) {
    if (i > 0 && key(study.profiles[i]) == key(study.profiles[i - 1])) continue;
    ScalingPoint point = point_of(study.profiles[i], scaling.axis);
    const std::string layout =
        scaling.axis == ScalingAxis::cores ? formatted(" ({}x{})", point.ranks, point.threads) : "";
    point.label = formatted("{}{}", point.size, layout);
    point.words =
        formatted("{} {}{}{}", point.size, scaling.noun(), point.size == 1 ? "" : "s", layout);
    const ScalingPoint& first = i > 0 ? scaling.points.front() : point;
    if ((scaling.axis == ScalingAxis::ranks && point.threads != first.threads) ||
        (scaling.axis == ScalingAxis::threads && point.ranks != first.ranks))
      throw std::invalid_argument{
          formatted("the runs differ in their {} too; leave out one kind, or give --by cores",
                    scaling.axis == ScalingAxis::ranks ? "threads" : "ranks")};
    scaling.points.push_back(std::move(point));
    study.starts.push_back(i);
  }
  study.starts.push_back(study.profiles.size());
  if (scaling.points.empty() || scaling.points.front().size == scaling.points.back().size)
    throw std::invalid_argument{"the runs all have the same number of " + scaling.noun() +
                                "s; 'flopwatch diff' compares such runs"};
}

double flops_of(const Profile& profile) { return Row{profile}[metric::flops].sum; }

constexpr std::string_view way_out = "; --allow-unlike goes on all the same";

void require_one_program(std::span<const Profile> profiles) {
  if (const std::string names = different_programs(profiles); !names.empty())
    throw std::invalid_argument{formatted("these are different programs, {}{}", names, way_out)};
}

// Arguments may differ only in a seed or a file's name, so the work has to differ too.
void require_like_runs(const Scaling& scaling, const Study& study) {
  for (std::size_t i = 0; i < study.points(); ++i) {
    const auto [least, most] = std::ranges::minmax_element(study.at(i), {}, flops_of);
    if (!(flops_of(*most) > 1.1 * flops_of(*least))) continue;
    for (const SetupDifference& difference : differences_of(study.at(i))) {
      if (difference.decides_the_work())
        throw std::invalid_argument{
            formatted("the runs on {} differ in their flops and in {}, {}, so their median would "
                      "mean nothing{}",
                      scaling.points[i].words, difference.name,
                      difference.words(0, study.at(i).size()), way_out)};
    }
  }
}

void add_warnings(Scaling& scaling, const Study& study) {
  scaling.warnings = warnings_on(study.profiles);
  for (std::size_t i = 0; i < study.points(); ++i) {
    for (const SetupDifference& difference : differences_of(study.at(i))) {
      if (difference.decides_the_work())
        scaling.warnings.push_back(formatted("The median on {} is of runs that differ in {}.",
                                             scaling.points[i].words, difference.name));
    }
  }
  const double growth = flops_of(study.profiles.back()) / flops_of(study.profiles.front());
  const double larger = scaling.points.back().size / scaling.points.front().size;
  const bool is_weak = scaling.kind == ScalingKind::weak;
  if (std::isfinite(growth) && is_weak != (growth > std::sqrt(larger)))
    scaling.warnings.push_back(
        formatted("With {} times the {}s there are {} times the flops. Is this {}?",
                  say::number(larger), scaling.noun(), say::number(growth),
                  is_weak ? "strong scaling, without --weak" : "weak scaling, for --weak"));
}

// One rank has nobody to talk to, so that is no base for communication.
Curve curve_of(const Series& series, const Study& study, const Scaling& scaling) {
  const bool communicates = waits_for_other_ranks(series.event) || series.event.starts_with("MPI_");
  Curve curve{series};
  for (std::size_t i = 0; i < study.points(); ++i) {
    const double seconds = series.median_of(&Row::seconds, study.starts[i], study.starts[i + 1]);
    curve.seconds.push_back(seconds);
    curve.calls.push_back(series.median_of(&Row::calls, study.starts[i], study.starts[i + 1]));
    const auto is_fit = [&](std::size_t point) {
      return curve.seconds[point] > 0 && !(communicates && scaling.points[point].ranks == 1);
    };
    const std::size_t base = curve.base = is_fit(curve.base) ? curve.base : i;
    const double efficiency =
        is_fit(i) ? curve.seconds[base] / seconds / scaling.ideal_gain(base, i) : unknown;
    curve.efficiency.push_back(efficiency);
    curve.speedup.push_back(efficiency * scaling.points[i].size / scaling.points[base].size);
    curve.share =
        std::fmax(curve.share,
                  seconds / (scaling.curves.empty() ? curve : scaling.curves.front()).seconds[i]);
    const double needed = good_enough * curve.efficiency[best_point_before(curve, i)];
    if (efficiency >= needed) curve.stops_at.reset();
    if (efficiency < needed && !curve.stops_at) curve.stops_at = i;
  }
  return curve;
}

// One whose time grows is not serial, but contends for something.
double serial_part(const Scaling& scaling, const FunctionCurve& curve) {
  const double gain = scaling.ideal_gain(0, scaling.points.size() - 1);
  const double before = curve.times.front().seconds;
  const double after = curve.times.back().seconds;
  if (gain == 1 || after > 1.25 * before + curve.times.back().error) return 0;
  const double serial = std::min(curve.loss * gain / (gain - 1), after);
  return serial > after / 2 ? serial : 0;
}

// Waiting for a core is no function's fault, so it is taken out.
void add_functions(Scaling& scaling, const Study& study) {
  const std::size_t last = study.points() - 1;
  std::vector<double> with_core(study.points());
  for (std::size_t i = 0; i <= last; ++i)
    with_core[i] =
        1 - study.median_at(i, [](const Profile& run) { return disturbance_of(run).value_or(0); });
  for (const FunctionSeries& series : line_up_functions(study.profiles)) {
    FunctionCurve& curve =
        scaling.functions.emplace_back(FunctionCurve{series.name, series.library, {}});
    for (std::size_t i = 0; i <= last; ++i) {
      const auto mean = [&](const std::vector<Estimate>& times) {
        const Estimate whole = mean_of(times, study.starts[i], study.starts[i + 1]);
        return Estimate{whole.seconds * with_core[i], whole.error};
      };
      const Estimate all = mean(series.of_all_threads);
      const Estimate main = mean(series.of_slowest_main_thread);
      const double threads = scaling.points[i].threads;
      const Estimate shared{all.seconds / threads, all.error / threads};
      curve.times.push_back(main.seconds > shared.seconds ? main : shared);
      curve.is_on_all_ranks = all.seconds > 0.75 * main.seconds;
      curve.is_on_one_thread = all.seconds < 1.25 * main.seconds;
    }
    curve.caller = series.caller;
    curve.only_waits = series.only_waits;
    curve.loss =
        curve.times.back().seconds - curve.times.front().seconds / scaling.ideal_gain(0, last);
    curve.serial = series.only_waits ? 0 : serial_part(scaling, curve);
  }
  std::ranges::stable_sort(scaling.functions, std::greater{}, &FunctionCurve::loss);
}

void add_figures_of_runs(Scaling& scaling, const Study& study) {
  const auto all = [&](auto holds) { return std::ranges::all_of(study.profiles, holds); };
  const bool has_ratios =
      all([](const Profile& run) { return efficiency_of(Row{run}).has_value(); });
  const bool has_start_up =
      all([](const Profile& run) { return is_known(Row{run}[metric::process_time].max); });
  const bool has_steps = have_like_steps(study.profiles);
  scaling.steps_are_inferred = study.profiles.front().steps.are_inferred();
  for (std::size_t i = 0; i < study.points(); ++i) {
    if (has_steps) scaling.seconds_per_step.push_back(median_step(study.at(i)));
    if (has_start_up)
      scaling.start_up_seconds.push_back(study.median_at(i, [](const Profile& run) {
        return Row{run}.mean(metric::start_up_time) + run.run.shut_down_seconds;
      }));
    if (!has_ratios) continue;
    Efficiency& usual = scaling.efficiencies.emplace_back();
    for (const EfficiencyField& field : efficiency_fields)
      usual.*field.ratio = study.median_at(i, [&](const Profile& run) {
        return efficiency_of(Row{run}).value_or(Efficiency{}).*field.ratio;
      });
  }
}

}  // namespace

std::string Scaling::noun() const {
  const std::string_view plural = scaling_axis_names[static_cast<std::size_t>(axis)];
  return std::string{plural.substr(0, plural.size() - 1)};
}

// Caches can make more ranks more efficient, which must not hide a later fall.
std::size_t best_point_before(const Curve& curve, std::size_t point) {
  std::size_t best = curve.base;
  for (std::size_t i = best + 1; i < point; ++i) {
    if (curve.efficiency[i] > curve.efficiency[best]) best = i;
  }
  return best;
}

Scaling scaling_of(std::vector<Profile> profiles, const ScalingChoices& choices) {
  Study study{std::move(profiles)};
  Scaling scaling;
  scaling.kind = choices.kind;
  scaling.axis = axis_for(study.profiles, choices.axis);
  if (!choices.allows_unlike_runs) require_one_program(study.profiles);
  add_points(scaling, study);
  if (!choices.allows_unlike_runs) require_like_runs(scaling, study);
  scaling.program = program_of(study.profiles.front());
  scaling.differences = differences_of(study.profiles);
  std::erase_if(scaling.differences, [](const SetupDifference& difference) {
    return difference.kind == Setup::ranks || difference.kind == Setup::threads;
  });
  add_warnings(scaling, study);
  for (const Series& series : line_up(study.profiles))
    scaling.curves.push_back(curve_of(series, study, scaling));
  add_figures_of_runs(scaling, study);
  add_functions(scaling, study);
  add_verdict(scaling);
  return scaling;
}

}  // namespace flopwatch::impl
