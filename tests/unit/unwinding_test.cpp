#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "damaged_unwind_table.hpp"
#include "features/sampling/proc_file.hpp"
#include "features/sampling/symbols.hpp"
#include "features/sampling/unwinder.hpp"
#include "profile/function_name.hpp"

namespace flopwatch::impl::sampling {
namespace {

// An index with one function at 0x1000, its CIE and its FDE, as GCC writes them for x86-64.
constexpr std::array<std::uint8_t, 92> example_table{
    1, 0x1b, 3, 0x3b, 16, 0, 0, 0, 1, 0, 0, 0, 0, 0x10, 0, 0, 44, 0, 0, 0,
    // The frame starts 8 above the stack pointer, and the return address is just below that.
    20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0, 44, 0,
    0, 0, 28, 0, 0, 0, 0xcc, 0x0f, 0, 0, 64, 0, 0, 0, 0, 0x41, 0x0e, 16, 0x86,
    2,                            // from 1: rbp has been pushed
    0x43, 0x0d, 6,                // from 4: it points to the frame
    0x50, 0x0a, 0x0c, 7, 8,       // from 20: an early return
    0x41, 0x0b,                   // from 21: as before that
    0x4a, 0x0f, 3, 0x76, 0x78, 6  // from 31: the frame's address is stored below rbp
};

#if defined(__x86_64__)
TEST(UnwindTable, GivesTheRulesAtEachAddress) {
  const auto at = [](Address offset) {
    return row_in(std::as_bytes(std::span{example_table}), fake_index + 0x1000 + offset);
  };
  using Rule = ValueRule;
  for (const auto& [offset, begin, end, rule] : {std::tuple{0U, 0U, 1U, Rule{7, false, 8}},
                                                 {3, 1, 4, {7, false, 16}},
                                                 {4, 4, 20, {6, false, 16}},
                                                 {20, 20, 21, {7, false, 8}},
                                                 {30, 21, 31, {6, false, 16}},
                                                 {63, 31, 64, {6, true, -8}}}) {
    const UnwindRow row = at(offset).value();
    EXPECT_EQ(row.begin - row.function, begin);
    EXPECT_EQ(row.end - row.function, end);
    EXPECT_EQ(row.rules.frame_address, rule) << offset;
    EXPECT_EQ(row.rules.saved[0], (Rule{Rule::frame_address, true, -8}));
  }
  EXPECT_EQ(at(0)->rules.saved[1], (Rule{6, false, 0}));
  EXPECT_EQ(at(1)->rules.saved[1], (Rule{Rule::frame_address, true, -16}));
  EXPECT_FALSE(at(64));
  EXPECT_FALSE(at(~Address{0}));
}
#endif

TEST(UnwindTable, NoDamageMakesItCrashOrHangOrNameARegisterThatIsNotThere) {
  std::mt19937 random{1};
  for (int round = 0; round < 5000; ++round) {
    auto bytes = example_table;
    for (auto changes = 1 + random() % 4; changes > 0; --changes)
      bytes[random() % bytes.size()] = static_cast<std::uint8_t>(random());
    const auto row = row_in(std::as_bytes(std::span{bytes}), fake_index + 0x1000 + random() % 64);
    if (!row) continue;
    for (const ValueRule& rule : row->rules.saved) EXPECT_LE(rule.base, ValueRule::unsupported);
    EXPECT_NE(row->rules.frame_address.base, ValueRule::undefined);
  }
}

struct Unwinding : testing::Test {
  Unwinding() { code.update(ProcFile{"/proc/self/maps"}.text()); }

  // Innermost first.
  std::vector<std::string> names_from(const Registers& registers) {
    std::vector<std::string> names;
    for (const RawFrame& frame : unwinder.unwind(registers, getpid(), frames)) {
      names.push_back(frame.object != nullptr
                          ? function_name(symbols_at(*frame.object, {&frame.function, 1}).front())
                          : "gap");
    }
    return names;
  }

  [[gnu::noinline]] std::vector<std::string> from_depth(int depth, std::size_t frame_size) {
    static_cast<volatile char*>(alloca(frame_size))[0] = 0;
    if (depth > 0) return from_depth(depth - 1, 16);
    ucontext_t context;
    getcontext(&context);
    return names_from(registers_in(context));
  }

  CodeMap code;
  Unwinder unwinder{code, nullptr};
  std::array<RawFrame, max_frames> frames;
};

TEST_F(Unwinding, GoesThroughRecursionAndLargeFramesToTheStart) {
  const std::vector<std::string> names = from_depth(300, 2 << 20);
  EXPECT_THAT(names[0], testing::EndsWith("::from_depth"));
  EXPECT_THAT(names[1], testing::EndsWith("::TestBody"));
  EXPECT_THAT(names, testing::Contains("main"));
  EXPECT_EQ(names.back(), "_start");
}

TEST_F(Unwinding, EndsInAGapWhereAStackIsTooDeep) {
  EXPECT_THAT(from_depth(2000, 16), testing::ElementsAre(testing::EndsWith("::from_depth"), "gap"));
}

TEST_F(Unwinding, SurvivesAnyRegisters) {
  std::mt19937_64 random{1};
  ucontext_t context;
  getcontext(&context);
  for (int round = 0; round < 300; ++round) {
    Registers registers = registers_in(context);
    registers.pc += random() % 20'000;
    for (Address& value : registers.values) value += random() % 2 == 0 ? random() : random() % 4096;
    EXPECT_FALSE(unwinder.unwind(registers, getpid(), frames).empty());
  }
}

}  // namespace
}  // namespace flopwatch::impl::sampling
