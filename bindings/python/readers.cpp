// flopwatch._readers: the command's readers and reports.
#include <nanobind/nanobind.h>

#include <string>
#include <vector>

#include "analysis/situation.hpp"
#include "readers/path.hpp"
#include "readers/read.hpp"
#include "reports/formats.hpp"
#include "text.hpp"

namespace flopwatch::python {
namespace {

using impl::Profile;

// Also gives the warnings. Standard containers are used while the interpreter is unlocked.
nb::tuple read(const nb::bytes& file, std::size_t log, std::int32_t ranks, bool keep_going) {
  constexpr std::size_t most_warnings = 20;
  const std::string path = file.c_str();
  std::vector<std::string> warnings;
  const impl::ReadOptions options{log, ranks, keep_going, [&](const impl::ReadError& warning) {
                                    if (warnings.size() < most_warnings)
                                      warnings.push_back(located(path, warning));
                                  }};
  Profile profile;
  try {
    const nb::gil_scoped_release others_may_run;
    profile = read_path(path, options, [](std::uint64_t, std::uint64_t) {});
  } catch (const impl::ReadError& error) {
    throw std::invalid_argument{located(path, error)};
  }
  if (is_unfinished(profile))
    warnings.push_back(impl::shown_path(path) + ": " + headline(situation_of(profile.states)));
  if (const std::string failure = failure_of(profile.run); !failure.empty())
    warnings.push_back(impl::shown_path(path) + ": " + failure);
  nb::list texts;
  for (const std::string& warning : warnings) texts.append(decoded(warning));
  return nb::make_tuple(std::move(profile), texts);
}

Profile parse(const nb::str& text) {
  const nb::bytes bytes = encoded(text);
  return impl::read_profile(impl::source_of({bytes.c_str(), bytes.size()}), {});
}

nb::str report(const Profile& profile, const nb::str& name) {
  const impl::Format& format = impl::format_named(encoded(name).c_str());
  if (format.needs == impl::Format::tree && profile.tree.empty())
    throw std::invalid_argument{"the profile has no call tree"};
  return decoded(format.draw(profile));
}

}  // namespace
}  // namespace flopwatch::python

NB_MODULE(_readers, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace flopwatch::python;
  nb::set_leak_warnings(false);
  nb::class_<Profile>(module, "Profile").def("report", report);
  module.def("read", flopwatch::python::read);
  module.def("parse", parse);
}
