#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <queue>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "features/timeline/command/scratch_file.hpp"

namespace flopwatch::impl::timeline {

// Where to put what does not fit into memory.
struct Scratch {
  std::filesystem::path folder;
  std::size_t bytes_in_memory = 16 << 20;  // for each sorter
};

// Sorts any number of items, by their `key()`, in bounded memory.
template <class Item>
class ExternalSorter {
  struct Run {
    std::uint64_t offset = 0;
    std::size_t items = 0;
  };

  static_assert(std::is_trivially_copyable_v<Item>);

 public:
  explicit ExternalSorter(Scratch scratch) : scratch_{std::move(scratch)} {}

  void add(const Item& item) {
    items_.push_back(item);
    if (items_.size() * sizeof(Item) < scratch_.bytes_in_memory) return;
    sort();
    if (!file_) file_ = std::make_unique<ScratchFile>(scratch_.folder);
    runs_.push_back({file_->append(std::as_bytes(std::span{items_})), items_.size()});
    items_.clear();
  }

  // Goes through them in order. Nothing may be added meanwhile.
  class Reader {
   public:
    explicit Reader(ExternalSorter& sorter) : file_{sorter.file_.get()} {
      sorter.sort();
      batch_ = std::max<std::size_t>(
          16, sorter.scratch_.bytes_in_memory / 4 / sizeof(Item) / (sorter.runs_.size() + 1));
      for (const Run& run : sorter.runs_) cursors_.push_back({run, {}, {}});
      cursors_.push_back({{}, {}, sorter.items_});
      for (Cursor& cursor : cursors_) queue(cursor);
    }

    bool empty() const { return next_.empty(); }
    const Item& front() const { return next_.top()->ahead.front(); }
    void pop() {
      Cursor& cursor = *next_.top();
      next_.pop();
      cursor.ahead = cursor.ahead.subspan(1);
      queue(cursor);
    }

   private:
    struct Cursor {
      Run on_disk;
      std::vector<Item> buffer;
      std::span<const Item> ahead;
    };
    struct Later {
      bool operator()(const Cursor* a, const Cursor* b) const {
        return b->ahead.front().key() < a->ahead.front().key();
      }
    };

    void queue(Cursor& cursor) {
      if (cursor.ahead.empty() && cursor.on_disk.items > 0) {
        cursor.buffer.resize(std::min(batch_, cursor.on_disk.items));
        file_->read(cursor.on_disk.offset, std::as_writable_bytes(std::span{cursor.buffer}));
        cursor.on_disk.offset += cursor.buffer.size() * sizeof(Item);
        cursor.on_disk.items -= cursor.buffer.size();
        cursor.ahead = cursor.buffer;
      }
      if (!cursor.ahead.empty()) next_.push(&cursor);
    }

    const ScratchFile* file_;
    std::size_t batch_;
    std::vector<Cursor> cursors_;
    std::priority_queue<Cursor*, std::vector<Cursor*>, Later> next_;
  };

 private:
  void sort() {
    const auto earlier = [](const Item& a, const Item& b) { return a.key() < b.key(); };
    if (!std::is_sorted(items_.begin(), items_.end(), earlier))
      std::sort(items_.begin(), items_.end(), earlier);
  }

  Scratch scratch_;
  std::vector<Item> items_;
  std::unique_ptr<ScratchFile> file_;
  std::vector<Run> runs_;
};

}  // namespace flopwatch::impl::timeline
