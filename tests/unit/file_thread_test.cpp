#include "system/file_thread.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <future>
#include <thread>

#include "system/descriptors.hpp"
#include "system/files.hpp"
#include "system/helper_thread.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::uint32_t close_range_call = 436;

// As an older kernel or a container does, for this thread and those that it starts.
void forbid_system_call(std::uint32_t number) {
  std::array<sock_filter, 4> steps{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                    {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, number},
                                    {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS},
                                    {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog filter{steps.size(), steps.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

// What a helper sees while it has one file open.
struct HelpersView {
  std::size_t programs_descriptors = 0;
  std::size_t own_descriptors = 0;  // 0 without a file thread
  std::string text = "    ";
  int error_of_missing_file = 0;
};

std::size_t descriptors_of(pid_t thread) {
  std::error_code error;
  return names_in_folder("/proc/self/task/" + std::to_string(thread) + "/fd", error).size();
}

HelpersView look_from_a_helper() {
  HelpersView view;
  const int file = open_file("/proc/self/exe", O_RDONLY);
  read_at(file, 0, std::as_writable_bytes(std::span{view.text}));
  view.programs_descriptors = descriptors_of(getpid());
  if (const FileThread* const files = FileThread::current())
    view.own_descriptors = descriptors_of(files->id());
  close_file(file);
  if (open_file("/no/such/file", O_RDONLY) < 0) view.error_of_missing_file = errno;
  return view;
}

HelpersView helpers_view_without(std::initializer_list<std::uint32_t> calls) {
  const auto view = std::make_shared<std::promise<HelpersView>>();
  std::thread{[&] {
    for (const std::uint32_t call : calls) forbid_system_call(call);
    start_helper_thread([view] { view->set_value(look_from_a_helper()); });
  }}.join();
  return view->get_future().get();
}

// A listing counts its own descriptor.
void expect_a_table_of_its_own(const HelpersView& view) {
  EXPECT_EQ(view.programs_descriptors, descriptors_of(getpid()) - 1);
  EXPECT_EQ(view.own_descriptors, 2);
  EXPECT_EQ(view.text, "\177ELF");
  EXPECT_EQ(view.error_of_missing_file, ENOENT);
}

TEST(FileThreads, AHelperNeitherTakesNorKeepsADescriptorOfThePrograms) {
  expect_a_table_of_its_own(helpers_view_without({}));
}

TEST(FileThreads, SoItIsOnAKernelWithoutCloseRange) {
  bool may_unshare = false;
  std::thread{[&] { may_unshare = unshare(CLONE_FILES) == 0; }}.join();
  const HelpersView view = helpers_view_without({close_range_call});
  if (may_unshare) return expect_a_table_of_its_own(view);
  EXPECT_EQ(view.text, "\177ELF");
}

TEST(FileThreads, WhereNoTableIsGivenAHelperStillReads) {
  const HelpersView view = helpers_view_without({close_range_call, SYS_unshare});
  EXPECT_EQ(view.own_descriptors, 0);
  EXPECT_EQ(view.text, "\177ELF");
  EXPECT_EQ(view.error_of_missing_file, ENOENT);
}

TEST(ProcEntries, ALabelIsAWholeWordAtTheStartOfALine) {
  const std::string_view status = "Name:\tState: x\nPPid:\t7\nPid:  12 kB\nEmpty:\t\nState:\tS";
  EXPECT_EQ(entry_in(status, "Pid"), "12 kB");
  EXPECT_EQ(entry_in(status, "State"), "S");
  EXPECT_EQ(entry_in(status, "Empty"), "");
  EXPECT_EQ(entry_in(status, "Nam"), "");
}

}  // namespace
}  // namespace flopwatch::impl
