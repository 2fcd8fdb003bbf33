#include "profile/remarks.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "profile/unite.hpp"

namespace flopwatch::impl {

void join_part(std::vector<OpenEvent>& into, std::vector<OpenEvent>& from) {
  std::move(from.begin(), from.end(), std::back_inserter(into));
  into.resize(std::min(into.size(), max_listed));
}

void keep_rank_of_part(std::vector<OpenEvent>& part, Rank rank) {
  std::erase_if(part, [rank](const OpenEvent& open) { return open.rank != rank; });
}

Misuse Misuse::of_failed_calls(std::int64_t times, Rank rank) {
  return {"a call failed, as for lack of memory; what it was to record is missing", times, 1, rank,
          std::string{failed_call_id}};
}

void join_part(std::vector<Misuse>& into, std::vector<Misuse>& from) {
  unite(into, from, &Misuse::what, [](Misuse& a, const Misuse& b) {
    a.times += b.times;
    a.ranks += b.ranks;
    a.first_rank = std::min(a.first_rank, b.first_rank);
  });
  into.resize(std::min(into.size(), max_listed));
}

void join_part(std::vector<Metadata>& into, std::vector<Metadata>& from) {
  unite(into, from, &Metadata::key, [](Metadata& a, const Metadata& b) {
    a.differs = a.differs || b.differs || a.value != b.value;
  });
}

void Samples::add(const Samples& more) {
  if (more.count == 0) return;
  min = count > 0 ? std::min(min, more.min) : more.min;
  max = count > 0 ? std::max(max, more.max) : more.max;
  // The square of a tiny gap would raise the host's underflow flag.
  const double gap = std::abs(more.mean() - mean());
  if (gap > 1e-140) squared_deviations += gap * gap * count * more.count / (count + more.count);
  squared_deviations += more.squared_deviations;
  count += more.count;
  sum += more.sum;
}

void join_part(std::vector<Gauge>& into, std::vector<Gauge>& from) {
  unite(into, from, &Gauge::name, [](Gauge& a, const Gauge& b) { a.samples.add(b.samples); });
}

void keep_rank_of_part(std::vector<Gauge>& part, Rank /*rank*/) { part.clear(); }

}  // namespace flopwatch::impl
