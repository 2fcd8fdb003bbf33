// PETSc's call tree in XML, which has each node's figures as rates and as shares of the run.
#include <pugixml.hpp>

#include "readers/builder.hpp"
#include "readers/reading.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

constexpr double bytes_in_a_mebibyte = 1 << 20;

// PETSc does not escape names, but gives each a line of its own. A stray & does the parser no harm.
// Lines keep their places, for messages.
std::string well_formed(const Excerpt& log) {
  std::string xml;
  xml.reserve(log.text.size());
  for (const Line& line : log.lines()) {
    std::string_view text = trimmed(line.text);
    if (xml.empty() && has(text, "<petscroot>")) text.remove_prefix(text.find("<petscroot>"));
    if (const std::size_t end = text.find("</petscroot>"); end != std::string_view::npos)
      text = text.substr(0, end + 12);
    if (text.starts_with("<name>") && text.ends_with("</name>") &&
        text.find("</name>") == text.size() - 7) {
      xml += "<name>";
      for (const char letter : text.substr(6, text.size() - 13))
        xml += letter == '<' ? "&lt;" : std::string(1, letter);
      text = "</name>";
    }
    xml.append(text).push_back('\n');
  }
  return xml;
}

class XmlReader {
 public:
  XmlReader(const Excerpt& log, const ReadOptions& options)
      : log_{log}, options_{options}, xml_{well_formed(log)} {}

  Profile read() {
    pugi::xml_document document;
    const auto parsed =
        document.load_buffer(xml_.data(), xml_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc{};
    if (!parsed)
      throw ReadError{log_.seems_cut_off
                          ? "the XML is cut off"
                          : std::string{"the XML is not well formed: "} + parsed.description(),
                      line_at(parsed.offset)};
    const pugi::xml_node root = document.child("petscroot");
    const pugi::xml_node tree = root.child("timertree");
    if (!tree) throw ReadError{"the XML has no <timertree>", log_.line_at(0)};

    read_run(root.child("runspecification"));
    read_totals(root.child("globalperformance"));
    Profile& profile = builder_.profile;
    total_seconds_ = known_or(profile.total[metric::time].max, figure(tree.child("totaltime")));
    if (!is_known(total_seconds_))
      throw ReadError{"the XML has no <totaltime>", line_at(tree.offset_debug())};
    if (!is_known(profile.total[metric::time].sum))
      set_spread(profile.total, metric::time, spread_of_sum(total_seconds_ * ranks_));
    profile.run.threshold = known_or(figure(tree.child("timethreshold")), 0);

    profile.tree.push_back(
        {no_parent, NodeKind::stage, builder_.stage_named("Main Stage"), profile.total});
    set_spread(profile.tree.front().cell, metric::count, spread_of_sum(ranks_));
    read_events(tree, 0, 1, pushes_of_main_stage(tree) * ranks_);
    builder_.tabulate_tree();
    builder_.cover_ranks(ranks_);
    return std::move(profile);
  }

 private:
  std::uint64_t line_at(std::ptrdiff_t offset) const {
    const auto end = xml_.begin() + std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(xml_) - 1);
    return log_.lines()[static_cast<std::size_t>(std::count(xml_.begin(), end, '\n'))].number;
  }

  // Unknown if the element is not there.
  double figure(pugi::xml_node element) const {
    const std::string_view text = trimmed(element.child_value());
    if (!element || has(text, "nan") || has(text, "inf")) return unknown;
    if (const auto number = number_from(text)) return *number;
    throw ReadError{quote_briefly(text) + " in <" + printable(element.name()) + "> is not a number",
                    line_at(element.offset_debug())};
  }

  Rank rank_in(pugi::xml_node element) const {
    const double rank = figure(element);
    return rank >= 0 && rank < ranks_ ? static_cast<Rank>(rank) : unknown_rank;
  }

  void read_run(pugi::xml_node from) {
    Run& run = builder_.profile.run;
    const auto text = [&](const char* name) {
      return std::string{trimmed(from.child_value(name))};
    };
    run.program = text("executable");
    run.architecture = text("architecture");
    run.host = text("hostname");
    run.user = text("user");
    run.date = text("date");
    run.build = text("petscbuildoptions");
    run.debug_build = has(run.build, "Debug");
    set_version(run, text("petscrelease"));
    const double stated = figure(from.child("nprocesses"));
    run.job_size = stated >= 1 && stated <= most_ranks ? static_cast<std::int32_t>(stated)
                                                       : options_.assumed_ranks;
    ranks_ = std::max(run.job_size, 1);
  }

  void read_totals(pugi::xml_node from) {
    Cell& total = builder_.profile.total;
    set_spread(total, metric::count, unknown_spread);
    builder_.holds({metric::count});
    for (const auto& [name, id, scale] :
         {std::tuple{"time", metric::time, 1.0},
          {"objects", metric::objects, 1},
          {"mflop", metric::flops, 1e6},
          {"mflops", metric::flop_rate, 1e6},
          {"messagetransfers", metric::messages, 2},
          {"messagevolume", metric::message_bytes, 2 * bytes_in_a_mebibyte},
          {"reductions", metric::reductions, 1}}) {
      const pugi::xml_node row = from.child(name);
      const double max = scale * figure(row.child("max"));
      const double ratio = figure(row.child("ratio"));
      Spread spread = spread_of_ratio(
          max, ratio,
          known_or(scale * figure(row.child("average")), max == 0 || ratio == 1 ? max : unknown) *
              ranks_);
      spread.max_rank = rank_in(row.child("maxrank"));
      set_spread(total, id, spread);
      builder_.holds({id});
    }
  }

  double mean_in(pugi::xml_node element) const {
    return known_or(figure(element.child("value")), figure(element.child("avgvalue")));
  }

  // Calls are given for each of the parent's, and every earlier report pushed Main Stage once more.
  double pushes_of_main_stage(pugi::xml_node tree) const {
    constexpr int most = 16;
    const auto events = tree.children("event");
    for (int pushes = 1; pushes <= most; ++pushes) {
      const auto is_fraction = [&](pugi::xml_node event) {
        const double calls = pushes * figure(event.child("ncalls").child("value"));
        return event.child_value("name") != std::string_view{"other"} &&
               std::abs(calls - std::round(calls)) > 0.02 * calls;
      };
      if (std::none_of(events.begin(), events.end(), is_fraction)) return pushes;
    }
    return unknown;
  }

  // PETSc leaves out a rate that is next to nothing, and gives one value where the ranks are within
  // a few percent.
  Cell cell_of(pugi::xml_node event, double calls) const {
    const pugi::xml_node time = event.child("time");
    const double scale = total_seconds_ / 100;
    const double mean = scale * mean_in(time);
    if (!time) throw ReadError{"an <event> has no <time>", line_at(event.offset_debug())};
    Cell cell;
    set_spread(cell, metric::count, spread_of_sum(calls >= 0.5 ? std::round(calls) : unknown));
    set_spread(cell, metric::time,
               {known_or(scale * figure(time.child("minvalue")), mean),
                known_or(scale * figure(time.child("maxvalue")), mean), mean * ranks_,
                rank_in(time.child("minloc")), rank_in(time.child("maxloc"))});
    // A mean rate times a mean time is the mean amount only if one of them is even.
    const auto amount = [&](const char* name, double unit) {
      const pugi::xml_node rate = event.child(name);
      const bool is_even = rate.child("value") != nullptr || time.child("value") != nullptr;
      return spread_of_sum(is_even ? unit * mean_in(rate) * mean * ranks_ : unknown);
    };
    set_spread(cell, metric::flops, amount("mflops", 1e6));
    set_spread(cell, metric::reductions, amount("nreductsps", 1));
    set_spread(cell, metric::messages, unknown_spread);
    set_spread(cell, metric::message_bytes, amount("mbps", bytes_in_a_mebibyte));
    return cell;
  }

  void read_events(pugi::xml_node list, std::uint32_t parent, std::size_t depth,
                   double parents_calls) {
    if (2 * depth > max_nesting)
      throw ReadError{"the XML is nested more than 2,100 deep", line_at(list.offset_debug())};
    std::vector<TreeNode>& tree = builder_.profile.tree;
    for (const pugi::xml_node event : list.children("event")) {
      std::string_view name = trimmed(event.child_value("name"));
      if (name == "self") continue;
      const double calls =
          parents_calls * (event.child("ncalls") != nullptr ? mean_in(event.child("ncalls")) : 1);
      Cell cell = cell_of(event, calls);
      if (name == "Other threads" && parent == 0 && builder_.profile.run.producer == "flopwatch") {
        tree.push_back({no_parent, NodeKind::other_threads, 0, std::move(cell)});
      } else {
        if (name == "other") name = "(below the threshold)";
        if (name == "self (event)" || name == "other (event)")
          name = name.substr(0, name.find(' '));
        tree.push_back({parent, NodeKind::event, builder_.event_named(name), std::move(cell)});
      }
      if (const auto children = event.child("events"))
        read_events(children, static_cast<std::uint32_t>(tree.size() - 1), depth + 1, calls);
    }
  }

  const Excerpt& log_;
  const ReadOptions& options_;
  std::string xml_;
  Builder builder_{xml_tree};
  std::int32_t ranks_ = 1;
  double total_seconds_ = 0;
};

}  // namespace

Profile read_xml(const Excerpt& log, const ReadOptions& options) {
  if (log.text.empty()) throw ReadError{"it is empty"};
  return XmlReader{log, options}.read();
}

}  // namespace flopwatch::impl
