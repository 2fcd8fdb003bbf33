#include "cli/pprof.hpp"

#include <stdexcept>

#if FLOPWATCH_HAS_PROTOZERO

#include <array>
#include <cmath>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <vector>

#include "analysis/row.hpp"
#include "profile/printable.hpp"
#include "reports/functions.hpp"

namespace flopwatch::impl::cli {
namespace {

using protozero::pbf_writer;

// The fields' numbers. An id is a position plus one, and a node is a location.
namespace of_profile {
enum : protozero::pbf_tag_type {
  sample_type = 1,
  sample,
  mapping,
  location,
  function,
  string,
  duration = 10
};
}
namespace of_function {
enum : protozero::pbf_tag_type { id = 1, name, file = 4, first_line };
}

class PprofWriter {
 public:
  explicit PprofWriter(const Stacks& stacks) : stacks_{stacks} { number_of(""); }

  std::string write(double seconds) {
    add_sample_type("samples", "count");
    add_sample_type("time", "microseconds");
    {
      pbf_writer mapping{out_, of_profile::mapping};
      mapping.add_uint64(1, 1);
      mapping.add_bool(7, true);  // it has its functions, so no reader need look for a binary
    }
    for (std::uint32_t i = 0; i < stacks_.nodes.size(); ++i) add_node(i);
    for (const std::string& text : strings_) out_.add_string(of_profile::string, text);
    out_.add_int64(of_profile::duration, std::llround(1e9 * seconds));
    return bytes_;
  }

 private:
  std::int64_t number_of(std::string_view raw) {
    const auto [place, is_new] = numbers_.try_emplace(printable(raw), std::ssize(strings_));
    if (is_new) strings_.push_back(place->first);
    return place->second;
  }

  void add_sample_type(std::string_view type, std::string_view unit) {
    pbf_writer value_type{out_, of_profile::sample_type};
    value_type.add_int64(1, number_of(type));
    value_type.add_int64(2, number_of(unit));
  }

  void add_node(std::uint32_t number) {
    const StackNode& node = stacks_.nodes[number];
    const Scope& scope = stacks_.scope_of(node);
    const std::uint64_t id = number + 1;
    {
      pbf_writer function{out_, of_profile::function};
      function.add_uint64(of_function::id, id);
      function.add_int64(of_function::name, number_of(scope.name));
      function.add_int64(of_function::file,
                         number_of(node.location.file.empty() ? scope.file : node.location.file));
      function.add_int64(of_function::first_line, scope.line);
    }
    {
      pbf_writer location{out_, of_profile::location};
      location.add_uint64(1, id);
      location.add_uint64(2, 1);
      pbf_writer line{location, 4};
      line.add_uint64(1, id);
      line.add_int64(2, node.location.line);
    }
    if (node.own.seconds == 0) return;
    std::vector<std::uint64_t> inside_out;
    for (std::uint32_t up = number; up != no_position; up = stacks_.nodes[up].parent)
      inside_out.push_back(up + 1);
    const std::array<std::int64_t, 2> values{std::llround(node.own.samples),
                                             std::llround(1e6 * node.own.seconds / stacks_.ranks)};
    pbf_writer sample{out_, of_profile::sample};
    sample.add_packed_uint64(1, inside_out.begin(), inside_out.end());
    sample.add_packed_int64(2, values.begin(), values.end());
  }

  const Stacks& stacks_;
  std::string bytes_;
  pbf_writer out_{bytes_};
  std::vector<std::string> strings_;
  std::map<std::string, std::int64_t> numbers_;
};

}  // namespace

std::string pprof_report(const Profile& profile) {
  require_samples(profile.stacks);
  return PprofWriter{profile.stacks}.write(known_or(Row{profile}.seconds(), 0));
}

}  // namespace flopwatch::impl::cli

#else

std::string flopwatch::impl::cli::pprof_report(const Profile& /*profile*/) {
  throw std::invalid_argument{
      "this flopwatch was built without protozero, which writes pprof's format; install its "
      "headers and build again, or use --format stacks"};
}

#endif
