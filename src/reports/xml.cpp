// The call tree in PETSc's XML, which PETSc's stylesheet performance_xml2html.xsl draws.
#include <algorithm>
#include <array>
#include <limits>

#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "reports/branches.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {
namespace {

constexpr double mebibyte = 1 << 20;

class XmlWriter {
 public:
  // Only `text` is escaped: the rest is the report's own.
  void leaf(std::string_view tag, std::string_view text, std::string_view description = {}) {
    start(tag, description);
    print(out, "{}</{}>\n",
          replaced(printable(text), {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}}), tag);
  }

  template <class Content>
  void element(std::string_view tag, std::string_view description, Content content) {
    start(tag, description);
    out += '\n';
    ++depth_;
    content();
    --depth_;
    print(out, "{:{}}</{}>\n", "", 4 * depth_, tag);
  }

  std::string out;

 private:
  void start(std::string_view tag, std::string_view description) {
    print(out, "{:{}}<{}", "", 4 * depth_, tag);
    if (!description.empty()) print(out, " desc=\"{}\"", description);
    out += '>';
  }

  std::size_t depth_ = 1;
};

void add_run_specification(XmlWriter& xml, const Profile& profile) {
  const Run& run = profile.run;
  xml.leaf("executable", run.program, "Executable");
  xml.leaf("architecture", run.architecture, "Architecture");
  xml.leaf("hostname", run.host, "Host");
  if (profile.knows_ranks())
    xml.leaf("nprocesses", std::to_string(profile.ranks()), "Number of processes");
  xml.leaf("user", run.user, "Run by user");
  xml.leaf("date", run.date, "Written at");
  xml.leaf("petscrelease", run.producer + ' ' + run.version, "Release");
}

void add_global_performance(XmlWriter& xml, const Profile& profile) {
  struct Line {
    const char* tag;
    const char* description;
    MetricId id;
    double scale;
    bool average;
    bool total;
  };
  static constexpr std::array<Line, 8> lines{{
      {"time", "Time (sec)", metric::time, 1, true, false},
      {"objects", "Objects", metric::objects, 1, true, false},
      {"mflop", "MFlop", metric::flops, 1e-6, true, true},
      {"mflops", "MFlop/sec", metric::flop_rate, 1e-6, true, true},
      {"memory", "Memory (MiB)", metric::peak_memory, 1 / mebibyte, true, true},
      {"messagetransfers", "MPI Message Transfers", metric::messages, 0.5, true, true},
      {"messagevolume", "MPI Message Volume (MiB)", metric::message_bytes, 0.5 / mebibyte, true,
       true},
      {"reductions", "MPI Reductions", metric::reductions, 1, false, false},
  }};
  for (const Line& line : lines) {
    const Spread spread = profile.total[line.id];
    if ((line.id == metric::peak_memory && spread.max == 0) || !is_known(spread.max) ||
        !profile.knows(line.id))
      continue;
    const auto scaled = [&](double value) { return formatted("{:e}", value * line.scale); };
    xml.element(line.tag, line.description, [&] {
      xml.leaf("max", scaled(spread.max));
      if (spread.max_rank != unknown_rank)
        xml.leaf("maxrank", std::to_string(spread.max_rank), "rank at which max was found");
      xml.leaf("ratio", formatted("{:f}", quotient(spread.max, spread.min)));
      if (line.average) xml.leaf("average", scaled(quotient(spread.sum, profile.ranks())));
      if (line.total) xml.leaf("total", scaled(spread.sum));
    });
  }
}

class TimerTree {
 public:
  TimerTree(XmlWriter& xml, const Profile& profile, double total_time)
      : xml_{xml}, profile_{profile}, total_time_{total_time}, job_{profile.total} {
    job_.rebin(profile.tree_bin_width());
  }

  // What is below `parent`, by falling greatest time.
  void add_children(const Branch& parent) {
    struct Row {
      std::string_view name;
      const Cell* cell;
      const Branch* branch;
    };
    std::vector<Row> rows;
    rows.reserve(parent.children.size() + 2);
    for (const Branch& child : parent.children) rows.push_back({child.name, child.cell, &child});
    if (parent.other[metric::time].max > 0) rows.push_back({"other", &parent.other, nullptr});
    if (parent.self[metric::time].max > 0) rows.push_back({"self", &parent.self, nullptr});
    std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
      return (*a.cell)[metric::time].max > (*b.cell)[metric::time].max;
    });
    for (const Row& row : rows) add_event(row.name, *row.cell, *parent.cell, row.branch);
  }

  void add_event(std::string_view name, const Cell& cell, const Cell& parent,
                 const Branch* branch) {
    xml_.element("event", "", [&] {
      xml_.leaf("name", name);
      add_metrics(cell, parent);
      if (branch == nullptr) return;
      if (branch->children.empty() && branch->other[metric::time].max == 0) return;
      xml_.element("events", "", [&] { add_children(*branch); });
    });
  }

 private:
  // When to leave a metric out, and when its values differ enough to show their spread.
  struct Rule {
    double dull_from;
    double dull_below;
    double spread_factor;
  };

  // A rank without the cell counts as zero.
  template <class ValueOf>
  Spread spread_over_job(const Cell& cell, ValueOf value_of) const {
    Spread spread{std::numeric_limits<double>::max(), -1};
    for (const Bin& ranks : job_.bins) {
      const Rank rank = ranks.first_rank;
      const double value = value_of(mean_at(rank, cell), rank);
      if (value < spread.min) spread.min = value, spread.min_rank = rank;
      if (value > spread.max) spread.max = value, spread.max_rank = rank;
      spread.sum += value * ranks.ranks;
    }
    return spread;
  }

  // A summed tree has only the mean of other figures, but still the extremes of time.
  Spread percent_of_time(const Cell& cell) const {
    const auto share = [&](double seconds) { return percent(seconds, total_time_); };
    if (!profile_.tree_is_summed)
      return spread_over_job(cell,
                             [&](const Values& own, Rank) { return share(own[metric::time]); });
    const Spread time = cell[metric::time];
    const bool all_have_it = cell.ranks == job_.ranks;
    return {all_have_it ? share(time.min) : 0, share(time.max), share(time.sum),
            all_have_it ? time.min_rank : unknown_rank, time.max_rank};
  }

  void add_metrics(const Cell& cell, const Cell& parent) {
    const auto rate = [&](auto amount) {
      return spread_over_job(cell, [&](const Values& own, Rank) {
        const double time = own[metric::time];
        return time < 0.001 * cell[metric::time].max ? 0 : quotient(amount(own), time);
      });
    };
    constexpr Rule for_rates{0, 0.01, 1.05};
    add_metric("time", {0, 0, 1.02}, percent_of_time(cell));
    add_metric("ncalls", {0.99, 1.01, 1.02},
               spread_over_job(cell, [&](const Values& own, Rank rank) {
                 // What is left of an overlapping event has no calls of its own.
                 return own[metric::count] / std::max(mean_at(rank, parent)[metric::count], 1.0);
               }));
    add_metric("mflops", for_rates,
               rate([](const Values& own) { return own[metric::flops] / 1e6; }));
    add_metric("mbps", for_rates,
               rate([](const Values& own) { return message_bytes_in(own) / mebibyte; }));
    add_metric("nreductsps", for_rates,
               rate([](const Values& own) { return own[metric::reductions]; }));
  }

  void add_metric(std::string_view tag, Rule rule, const Spread& spread) {
    if (!is_known(spread.sum) || (spread.min >= rule.dull_from && spread.max < rule.dull_below))
      return;

    const std::string mean = general(spread.sum / profile_.ranks());
    xml_.element(tag, "", [&] {
      if (spread.max <= spread.min * rule.spread_factor) return xml_.leaf("value", mean);
      xml_.leaf("avgvalue", mean);
      xml_.leaf("minvalue", general(spread.min));
      xml_.leaf("maxvalue", general(spread.max));
      if (spread.min_rank != unknown_rank) xml_.leaf("minloc", std::to_string(spread.min_rank));
      xml_.leaf("maxloc", std::to_string(spread.max_rank));
    });
  }

  // The rank's values, or the mean of its bin.
  Values mean_at(Rank rank, const Cell& cell) const {
    const std::int32_t width = profile_.tree_bin_width();
    const auto bin_in = [key = rank / width, width](const Cell& in) -> const Bin* {
      const auto bin = std::partition_point(in.bins.begin(), in.bins.end(), [&](const Bin& each) {
        return each.first_rank / width < key;
      });
      return bin != in.bins.end() && bin->first_rank / width == key ? &*bin : nullptr;
    };
    const Bin* own = bin_in(cell);
    const Bin* all = bin_in(job_);
    if (own == nullptr || all == nullptr) return {};
    Values mean;
    own->sums.for_each([&](MetricId id, double sum) { mean.set(id, sum / all->ranks); });
    return mean;
  }

  XmlWriter& xml_;
  const Profile& profile_;
  double total_time_;
  Cell job_;  // all ranks, binned as the tree is
};

void add_timer_tree(XmlWriter& xml, const Profile& profile) {
  const std::vector<Branch> roots = branches_of(profile);
  xml.leaf("totaltime", formatted("{:f}", total_time(roots)));
  xml.leaf("timethreshold", formatted("{:f}", profile.run.threshold));
  TimerTree tree{xml, profile, total_time(roots)};
  if (!roots.empty()) tree.add_children(roots[0]);
  if (roots.size() > 1) tree.add_event(roots[1].name, *roots[1].cell, *roots[0].cell, &roots[1]);
}

}  // namespace

std::string xml_report(const Profile& profile) {
  XmlWriter xml;
  xml.out =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<?xml-stylesheet type=\"text/xsl\" href=\"performance_xml2html.xsl\"?>\n"
      "<root>\n"
      "  <!-- flopwatch Performance Summary: -->\n";
  xml.element("petscroot", "", [&] {
    xml.element("runspecification", "Run Specification",
                [&] { add_run_specification(xml, profile); });
    xml.element("globalperformance", "Global performance",
                [&] { add_global_performance(xml, profile); });
    xml.element("timertree", "Timings tree", [&] { add_timer_tree(xml, profile); });
  });
  return std::move(xml.out) + "</root>\n";
}

}  // namespace flopwatch::impl
