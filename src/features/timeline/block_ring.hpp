#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "record/published.hpp"

namespace flopwatch::impl {

// Bytes on their way from one thread to another, in a few blocks that are used in turn. The
// reader may also take from the block that is being filled. Neither side locks.
class BlockRing {
 public:
  static constexpr std::size_t block_size = 256 << 10;
  static constexpr std::size_t blocks = 8;

  BlockRing() { cursor_.set(block(0)); }

  // For the writer, who fills from the cursor on, and then commits.
  char* cursor() const { return cursor_.own(); }
  void commit(char* end) { cursor_.set(end); }
  char* end_of_block() const { return block(sealed_.own()) + block_size; }

  // After sealing, the writer must wait for `can_move_on`.
  void seal() {
    ends_[sealed_.own() % blocks] = cursor();
    sealed_.add(1);
  }
  bool can_move_on() const { return sealed_.own() - emptied_.get() < blocks; }
  void move_on() { commit(block(sealed_.own())); }

  // For the reader: hands over the next piece, if there is one. Without `all`, only from a sealed
  // block. True if there may be more.
  template <class Take>
  bool take(bool all, Take take_piece) {
    const char* const first = block(emptied_.own());
    const char* const cursor = cursor_.get();  // first: if the block is not sealed, it points there
    const bool is_sealed = emptied_.own() < sealed_.get();
    const bool is_being_filled = cursor >= first && cursor < first + block_size;
    if (!is_sealed && !(all && is_being_filled)) return false;
    const auto size =
        static_cast<std::size_t>((is_sealed ? ends_[emptied_.own() % blocks] : cursor) - first);
    if (size > taken_) take_piece(std::string_view{first + taken_, size - taken_});
    taken_ = is_sealed ? 0 : size;
    if (is_sealed) emptied_.add(1);
    return is_sealed;
  }

 private:
  using Storage = std::array<char, blocks * block_size>;

  char* block(std::uint64_t number) const {
    return storage_->data() + number % blocks * block_size;
  }

  Published<char*> cursor_;
  std::unique_ptr<Storage> storage_{new Storage};  // not zeroed, so pages count only once used
  std::array<const char*, blocks> ends_{};
  Published<std::uint64_t> sealed_;
  Published<std::uint64_t> emptied_;
  std::size_t taken_ = 0;  // from the oldest block
};

}  // namespace flopwatch::impl
