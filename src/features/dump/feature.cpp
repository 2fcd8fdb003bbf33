// -log and -log_all: PETSc's dump of one rank, with its lists of actions and objects.
#include <flopwatch/flopwatch.h>

#include <stdexcept>

#include "features/dump/journal_keeper.hpp"
#include "features/dump/report.hpp"
#include "runtime/feature.hpp"
#include "runtime/report_output.hpp"
#include "runtime/request.hpp"

namespace flopwatch::impl {
namespace {

constexpr TypedOption<parse_file_choice> log_dump{
    {.name = "-log",
     .argument = "[file]",
     .help = "Writes a dump to file.RANK, by default Log.RANK",
     .needs_summary = true}};
constexpr TypedOption<parse_file_choice> log_all{
    {.name = "-log_all", .argument = "[file]", .help = "The same as -log", .needs_summary = true}};
constexpr FlagOption include_actions{
    {"-log_include_actions", "[bool]", "Adds the list of actions to the dump"}};
constexpr FlagOption include_objects{
    {"-log_include_objects", "[bool]", "Adds the list of objects to the dump"}};

struct DumpFile {
  Views views;  // one, or none
};

View dump_file_named(const std::string& name) { return view_of_file(name.empty() ? "Log" : name); }

std::shared_ptr<JournalKeeper> start_journal(Session& session) {
  session.handlers().start_one(JournalKeeper::type,
                               [&] { return std::make_shared<JournalKeeper>(session.logger()); });
  auto keeper = session.handlers().standard<JournalKeeper>();
  if (!keeper) throw std::length_error{"too many handlers"};
  return keeper;
}

Status write_dump(const Session& session, const Profile& own, const View& file,
                  std::string_view rank_suffix) {
  if (own.ranks() == 0) return FLOPWATCH_NOT_RECORDING;
  const auto keeper = session.handlers().standard<JournalKeeper>();
  return write_report(file, dump_report(own, keeper ? keeper->journal() : Journal{}), rank_suffix);
}

class DumpFeature final : public Feature {
  OptionSpecs options() const override {
    return {&log_dump, &log_all, &include_actions, &include_objects};
  }

  void configure(Session& session, Configuration& configuration) override {
    for (const OptionSpec* changed : configuration.changed) {
      if (changed != &log_dump && changed != &log_all) continue;
      const FileChoice file = configuration.options[changed == &log_dump ? log_dump : log_all];
      Views views(file.is_wanted ? 1 : 0, dump_file_named(file.name));
      if (const Membership& member = configuration.member; member.rank() == 0)
        check_views(views, member.rank_suffix(), configuration.own_problems);
      session.with_state<DumpFile>([&](DumpFile& wanted) { wanted.views = views; });
    }
  }

  void add_to_summary(Session& session, const Options& options) override {
    if (options[include_actions]) start_journal(session)->list_actions(true);
    if (options[include_objects]) start_journal(session)->list_objects(true);
  }

  bool has_own_files(const Session& session) const override {
    return session.with_state<DumpFile>(
        [](const DumpFile& wanted) { return !wanted.views.empty(); });
  }
  Status write_own_files(const Session& session, const Profile& own,
                         std::string_view rank_suffix) override {
    const Views views =
        session.with_state<DumpFile>([](const DumpFile& wanted) { return wanted.views; });
    return views.empty() ? FLOPWATCH_OK : write_dump(session, own, views.front(), rank_suffix);
  }
};

// As an option, the choice is remembered until the summary starts.
Status set_list(const char* call, const OptionSpec& option, void (JournalKeeper::*list)(bool),
                int on) {
  return Request::perform(call, [&](const Request& request) {
    Runtime::instance().set_options(std::string{option.name} + (on != 0 ? " 1" : " 0"));
    if (request.session().handlers().any_has_run())
      (*start_journal(request.session()).*list)(on != 0);
  });
}

}  // namespace

FLOPWATCH_DEFINE_FEATURE(dump, DumpFeature);

}  // namespace flopwatch::impl

using namespace flopwatch::impl;

flopwatch_status flopwatch_dump(const char* name) {
  return Request::serve(__func__, [&](const Request& request) {
    Runtime& runtime = Runtime::instance();
    return write_dump(
        request.session(), runtime.prepare_delivery(&request.session(), false).profile(),
        dump_file_named(name != nullptr ? name : ""), runtime.membership().rank_suffix());
  });
}

flopwatch_status flopwatch_list_actions(int on) {
  return set_list(__func__, include_actions, &JournalKeeper::list_actions, on);
}

flopwatch_status flopwatch_list_objects(int on) {
  return set_list(__func__, include_objects, &JournalKeeper::list_objects, on);
}

int64_t flopwatch_listed_objects() {
  return Request::ask(__func__, std::int64_t{0}, [](const Request& request) {
    const auto keeper = request.session().handlers().standard<JournalKeeper>();
    return keeper ? keeper->listed_objects() : 0;
  });
}

flopwatch_status flopwatch_object_set_state(const flopwatch_object* object, const char* text) {
  if ((gate::get() & gate::calls) == 0) return FLOPWATCH_OK;
  return Request::perform(__func__, [&](const Request& request) {
    if (const auto keeper = request.session().handlers().standard<JournalKeeper>())
      keeper->describe(*request.not_null(object), &ObjectRecord::state, request.not_null(text));
  });
}
