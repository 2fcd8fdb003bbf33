#include "profile/file_use.hpp"

#include <algorithm>

#include "profile/costliest.hpp"

namespace flopwatch::impl {

double FileUse::calls_in(std::size_t size_class) const {
  return (size_class < reads.size() ? reads[size_class] : 0) +
         (size_class < writes.size() ? writes[size_class] : 0);
}

double FileUse::calls_below(std::size_t size_class) const {
  double sum = 0;
  for (std::size_t each = 0; each < size_class; ++each) sum += calls_in(each);
  return sum;
}

// Which ranks the two files had in common is not known, so `ranks` and `most_seconds` become least
// values.
void FileUse::add(const FileUse& other) {
  ranks = std::max(ranks, other.ranks);
  if (other.most_seconds > most_seconds) slowest_rank = other.slowest_rank;
  most_seconds = std::max(most_seconds, other.most_seconds);
  for (const auto sum :
       {&FileUse::seconds, &FileUse::small_seconds, &FileUse::large_seconds, &FileUse::opens,
        &FileUse::syncs, &FileUse::read_bytes, &FileUse::written_bytes})
    this->*sum += other.*sum;
  add_by_place(reads, other.reads);
  add_by_place(writes, other.writes);
}

FileUse sum_of(const std::vector<FileUse>& files) {
  FileUse all;
  for (const FileUse& file : files) all.add(file);
  return all;
}

void join_part(std::vector<FileUse>& into, std::vector<FileUse>& from) {
  join_costliest(into, from, max_listed_files);
}

void keep_rank_of_part(std::vector<FileUse>& part, Rank /*rank*/) { part.clear(); }

}  // namespace flopwatch::impl
