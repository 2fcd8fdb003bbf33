// What the samples say of the code that runs.

#include <algorithm>

#include "analysis/rules.hpp"
#include "profile/flag.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::rules {
namespace {

// A tuned BLAS only checks the arguments there, and leaves the work to its kernels.
bool is_reference_blas(const FunctionRow& row) {
  constexpr std::array operations{"gemm",  "symm",  "hemm", "syrk", "herk",
                                  "syr2k", "her2k", "trmm", "trsm"};
  const std::string_view name = row.scope->name;
  const std::string library = lower_case(row.library);
  const auto is_tuned = [&](const char* word) { return library.find(word) != std::string::npos; };
  return name.find_first_of("sdcz") == 0 && std::ranges::count(operations, name.substr(1)) > 0 &&
         row.own > 0.8 * row.inclusive &&
         std::ranges::none_of(std::array{"openblas", "mkl", "blis", "essl", "armpl", "sci_"},
                              is_tuned);
}

// Those that fit, by falling time, and their own time on the main thread.
template <class Fits>
std::pair<std::vector<const FunctionRow*>, double> functions_that(const RunContext& context,
                                                                  Fits fits) {
  std::vector<const FunctionRow*> rows;
  double seconds = 0;
  for (const FunctionRow& row : context.functions) {
    if (!fits(row)) continue;
    rows.push_back(&row);
    seconds += row.own;
  }
  return {rows, has_enough_samples(context.profile.stacks) ? seconds : 0};
}

// What a tuned one saves depends on the matrices' sizes. So its time competes with measured stakes
// only where it is much of the run.
template <bool is_much>
Result reference_blas(const RunContext& context) {
  const auto [rows, seconds] = functions_that(context, is_reference_blas);
  const double share = seconds / run_seconds(context.profile);
  if (!(share > 0.1) || (share > 0.3) != is_much) return std::nullopt;
  Finding finding{
      seconds, "Dense matrices are multiplied by the reference BLAS, which is not tuned.",
      formatted("Its matrix routines take {}, mostly {} in {}.", say::duration(seconds),
                quote(rows.front()->scope->name), quote(rows.front()->library)),
      "Link or load a tuned BLAS, such as OpenBLAS, BLIS or MKL, with one thread for each rank."};
  finding.function = rows.front()->scope->name;
  return finding;
}

// What a compiler would save cannot be measured.
Result unoptimised_code(const RunContext& context) {
  const auto [rows, seconds] =
      functions_that(context, [](const FunctionRow& row) { return row.scope->is_unoptimised; });
  if (!(seconds > 0.25 * run_seconds(context.profile))) return std::nullopt;
  Finding finding{
      unknown, "Much of the time is in code that was built without optimisation.",
      formatted("Functions that keep every variable in memory take {}, or {} of the run, mostly {} "
                "in {}.",
                say::duration(seconds), say::share(seconds / run_seconds(context.profile)),
                quote(rows.front()->scope->name), quote(rows.front()->library)),
      "Compile with -O2 or -O3, or in CMake with -DCMAKE_BUILD_TYPE=Release, and measure again."};
  finding.function = rows.front()->scope->name;
  return finding;
}

}  // namespace

Rules code_rules() {
  return {
      {"reference-blas", reference_blas<true>, Priority::by_stake, from::work},
      {"reference-blas", reference_blas<false>, Priority::last, from::work},
      {"unoptimised", unoptimised_code, Priority::always},
  };
}

}  // namespace flopwatch::impl::rules
