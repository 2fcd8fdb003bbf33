#include "features/timeline/shared/format.hpp"

#include <type_traits>

namespace flopwatch::impl::timeline {
namespace {

// Each step can be undone, so a change within any one word always shows.
std::uint64_t checksum(std::uint64_t sum, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 8)
    sum = std::rotl((sum ^ first_word(bytes.substr(at))) * 0x9e37'79b9'7f4a'7c15, 29) + 1;
  return sum;
}

struct Packing {
  void operator()(auto&... fields) { (put(fields), ...); }

  template <class Field>
  void put(Field& field) {
    if constexpr (std::is_same_v<Field, double>) {
      put_plain(std::bit_cast<std::uint64_t>(field));
    } else if constexpr (std::is_scalar_v<Field>) {
      put_plain(static_cast<std::uint64_t>(field));
    } else if constexpr (std::is_same_v<Field, std::string>) {
      put_plain(field.size());
      bytes += field;
    } else {
      put_plain(field.size());
      for (auto& item : field) item.fields(*this);
    }
  }
  void put_plain(std::uint64_t number) {
    std::array<char, longest_number> buffer{};
    bytes.append(buffer.data(), put_number(buffer.data(), number));
  }

  std::string bytes;
};

struct Unpacking {
  void operator()(auto&... fields) { (take(fields), ...); }

  template <class Field>
  void take(Field& field) {
    if constexpr (std::is_same_v<Field, double>) {
      field = std::bit_cast<double>(from.number());
      if (!(field >= 0 && field < 1e18)) throw Damage{"a figure is out of range"};
    } else if constexpr (std::is_scalar_v<Field>) {
      field = static_cast<Field>(from.number());
    } else if constexpr (std::is_same_v<Field, std::string>) {
      field = from.text();
    } else {
      for (std::uint64_t left = from.number(); left > 0; --left) field.emplace_back().fields(*this);
    }
  }

  Unpacker from;
};

}  // namespace

std::array<char, chunk_header_size> chunk_header(std::uint32_t kind, std::string_view payload) {
  const std::uint64_t size_and_kind = payload.size() | std::uint64_t{kind} << 32;
  std::array<char, chunk_header_size> header{};
  put_word(header.data(), size_and_kind);
  put_word(header.data() + 8, checksum(size_and_kind + 1, payload));
  return header;
}

std::string whole_chunk(std::uint32_t kind, std::string_view payload) {
  const auto header = chunk_header(kind, payload);
  return std::string{header.data(), header.size()}.append(payload);
}

template <class Facts>
std::string chunk_of(Facts facts) {
  Packing packing;
  facts.fields(packing);
  return whole_chunk(Facts::kind, packing.bytes);
}

template <class Facts>
Facts facts_in(std::string_view payload) {
  Unpacking unpacking{Unpacker{payload}};
  Facts facts;
  facts.fields(unpacking);
  return facts;
}

template std::string chunk_of(Identity);
template std::string chunk_of(MoreNames);
template std::string chunk_of(Alignment);
template std::string chunk_of(Progress);
template Identity facts_in(std::string_view);
template MoreNames facts_in(std::string_view);
template Alignment facts_in(std::string_view);
template Progress facts_in(std::string_view);

}  // namespace flopwatch::impl::timeline
