// They may run in a signal handler, inside the allocator or under a stream's lock, so they neither
// allocate nor lock. A thread may be cancelled in them, so they are not noexcept.
#include "features/io/wrappers.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/uio.h>

#include <cstdarg>
#include <cstdio>
#include <span>

#include "features/io/descriptor_table.hpp"
#include "system/diversion.hpp"

namespace flopwatch::impl::io {
namespace {

using Kind = FileCall::Kind;

constinit HandlerSlot<FileCounter> counter_slot;
constinit DescriptorTable descriptors;
constinit TickSource tick_source;  // it is set before the calls are diverted

// flopwatch's own calls run under a guard.
bool is_the_programs_call() { return counter_slot.is_open() && !HostGuard::in_force(); }

// What is known of a descriptor is checked by chance, in proportion to its time. That is also when
// a file that has lost its place in the table gets another.
FileTable::Handle file_of(int descriptor, FileTable& files, Ticks start, Ticks end) {
  constexpr int about_100_microseconds = 18;
  const FileTable::Handle known = descriptors[descriptor];
  const bool is_checked = start >> about_100_microseconds != end >> about_100_microseconds;
  const bool is_outdated =
      known == DescriptorTable::not_known ||
      (is_checked && !(files.holds(known) && DescriptorTable::is_still_a_file(descriptor)));
  return is_outdated ? descriptors.look_up(descriptor, files) : known;
}

// What MPI does with files is counted by its own calls, or is not the program's.
// Just after a system call, the processor predicts jumps badly, so this makes few.
template <class FindFile>
[[gnu::flatten]] void count(const FileCall& call, const FileTiming::Call& timing,
                            FindFile find_file) {
  const Ticks end = timing.chance == 1 ? tick_source.now() : timing.start;
  counter_slot.use([&](FileCounter& counter) {
    const Ticks ticks =
        timing.chance == 1 ? elapsed(timing.start, end) : counter.timing().end(timing);
    const Recorder* const thread = counter.recorder_of_this_thread();
    const bool is_in_mpi = thread != nullptr && thread->mpi_function() != nullptr;
    if (is_in_mpi && call.kind == Kind::open) return;
    const FileTable::Handle file = find_file(counter.files(), timing.start + ticks);
    if (file != DescriptorTable::no_file && !is_in_mpi) counter.count(thread, file, call, ticks);
  });
}

FileTiming::Call timed_from(Ticks start) { return {.start = start}; }

template <Kind kind>
FileTiming::Call begin_call(int descriptor, FileTable::Handle file) {
  if (kind == Kind::sync || file == DescriptorTable::not_known || !started_as_main_thread())
    return timed_from(tick_source.now());
  FileTiming::Call timing{.chance = 0};
  counter_slot.use(
      [&](FileCounter& counter) { timing = counter.timing().begin(descriptor, file); });
  return timing.chance > 0 ? timing : timed_from(tick_source.now());
}

template <Kind kind, class Call>
auto counted(int descriptor, Call call) {
  const FileTable::Handle file = descriptors[descriptor];
  if (file == DescriptorTable::no_file || !is_the_programs_call()) return call();
  const FileTiming::Call timing = begin_call<kind>(descriptor, file);
  const auto result = call();
  count(result >= 0 ? FileCall{kind, static_cast<std::uint64_t>(result)} : FileCall{Kind::other},
        timing,
        [&](FileTable& files, Ticks end) { return file_of(descriptor, files, timing.start, end); });
  return result;
}

int descriptor_of(int descriptor) { return descriptor; }
int descriptor_of(std::FILE* stream) { return stream != nullptr ? stream->_fileno : -1; }
int descriptor_of(DIR* folder) { return folder != nullptr ? dirfd(folder) : -1; }

// Null unless it is absolute or from the working folder.
const char* name_among(const char* name, auto... /*rest*/) { return name; }
const char* name_among(int folder, const char* name, auto... /*rest*/) {
  return folder == AT_FDCWD ? name : nullptr;
}

// Looking for files that are not there can be costly too.
template <class Call>
auto opening(const char* name, Call call) {
  const bool is_counted = is_the_programs_call();
  const Ticks start = is_counted ? tick_source.now() : 0;
  const auto result = call();
  const int descriptor = descriptor_of(result);
  descriptors.forget(descriptor);
  if (is_counted)
    count({Kind::open}, timed_from(start), [=](FileTable& files, Ticks /*end*/) {
      return descriptor >= 0 ? descriptors.look_up(descriptor, files, name) : FileTable::of_others;
    });
  return result;
}

// Another thread may get the number as soon as it is free, and one may be using it until then.
template <class Call>
int closing(int descriptor, Call call) {
  const FileTable::Handle file = descriptors[descriptor];
  const bool is_counted = file > DescriptorTable::no_file && is_the_programs_call();
  const Ticks start = is_counted ? tick_source.now() : 0;
  descriptors.forget(descriptor);
  const int result = call();
  descriptors.forget(descriptor);
  if (is_counted)
    count({Kind::other}, timed_from(start),
          [=](FileTable& /*files*/, Ticks /*end*/) { return file; });
  return result;
}

// In the templates below, `line` gives each wrapped function a `real` of its own.

template <int line, Kind kind, class Result, class File, class... Rest>
struct Access {
  static inline Result (*real)(File, Rest...) = nullptr;
  static Result call(File file, Rest... rest) {
    return counted<kind>(descriptor_of(file), [&] { return real(file, rest...); });
  }
};

template <int line, class Result, class... Arguments>
struct Open {
  static inline Result (*real)(Arguments...) = nullptr;
  static Result call(Arguments... arguments) {
    return opening(name_among(arguments...), [&] { return real(arguments...); });
  }
};

template <int line, class... Place>
struct OpenWithMode {
  static inline int (*real)(Place..., int, ...) = nullptr;
  static int call(Place... place, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return opening(name_among(place...), [&] { return real(place..., flags, mode); });
  }
};

template <int line, class File>
struct Close {
  static inline int (*real)(File) = nullptr;
  static int call(File file) {
    return closing(descriptor_of(file), [&] { return real(file); });
  }
};

// A stream that maps its file closes it through a table that cannot be reached.
struct CloseStream {
  static inline int (*real)(std::FILE*) = nullptr;
  static int call(std::FILE* stream) {
    const int descriptor = descriptor_of(stream);
    const int result = real(stream);
    descriptors.forget(descriptor);
    return result;
  }
};

template <int line, class... Flags>
struct Duplicate {
  static inline int (*real)(int, int, Flags...) = nullptr;
  static int call(int from, int to, Flags... flags) {
    const int result = real(from, to, flags...);
    descriptors.forget(to);
    return result;
  }
};

template <class Result, class First, class... Rest>
struct CloseMany {
  static inline Result (*real)(First, Rest...) = nullptr;
  static Result call(First first, Rest... rest) {
    descriptors.forget_from(static_cast<int>(first));
    return real(first, rest...);
  }
};

#define DIVERT(name, Wrapper, ...) \
  Wrapper<__LINE__, __VA_ARGS__>::real = diversion.add(name, Wrapper<__LINE__, __VA_ARGS__>::call)

template <Kind kind, class Buffer>
void divert_transfers(Diversion& diversion, const std::array<std::string_view, 8>& names) {
  using Pieces = const iovec*;
  DIVERT(names[0], Access, kind, ssize_t, int, Buffer, std::size_t);
  DIVERT(names[1], Access, kind, ssize_t, int, Buffer, std::size_t, off_t);
  DIVERT(names[2], Access, kind, ssize_t, int, Buffer, std::size_t, off_t);
  DIVERT(names[3], Access, kind, ssize_t, int, Pieces, int);
  DIVERT(names[4], Access, kind, ssize_t, int, Pieces, int, off_t);
  DIVERT(names[5], Access, kind, ssize_t, int, Pieces, int, off_t);
  DIVERT(names[6], Access, kind, ssize_t, int, Pieces, int, off_t, int);
  DIVERT(names[7], Access, kind, ssize_t, int, Pieces, int, off_t, int);
}

bool divert_functions() {
  using Path = const char*;
  using Stream = std::FILE*;
  using Size = std::size_t;
  Diversion diversion;
  divert_transfers<Kind::read, void*>(diversion, {"read", "pread", "pread64", "readv", "preadv",
                                                  "preadv64", "preadv2", "preadv64v2"});
  divert_transfers<Kind::write, const void*>(
      diversion,
      {"write", "pwrite", "pwrite64", "writev", "pwritev", "pwritev64", "pwritev2", "pwritev64v2"});
  DIVERT("__read_chk", Access, Kind::read, ssize_t, int, void*, Size, Size);
  DIVERT("__pread_chk", Access, Kind::read, ssize_t, int, void*, Size, off_t, Size);
  DIVERT("__pread64_chk", Access, Kind::read, ssize_t, int, void*, Size, off_t, Size);
  DIVERT("fsync", Access, Kind::sync, int, int);
  DIVERT("fdatasync", Access, Kind::sync, int, int);
  DIVERT("open", OpenWithMode, Path);
  DIVERT("open64", OpenWithMode, Path);
  DIVERT("openat", OpenWithMode, int, Path);
  DIVERT("openat64", OpenWithMode, int, Path);
  DIVERT("__open_2", Open, int, Path, int);
  DIVERT("__open64_2", Open, int, Path, int);
  DIVERT("__openat_2", Open, int, int, Path, int);
  DIVERT("__openat64_2", Open, int, int, Path, int);
  DIVERT("creat", Open, int, Path, mode_t);
  DIVERT("creat64", Open, int, Path, mode_t);
  DIVERT("fopen", Open, Stream, Path, Path);
  DIVERT("fopen64", Open, Stream, Path, Path);
  DIVERT("freopen", Open, Stream, Path, Path, Stream);
  DIVERT("freopen64", Open, Stream, Path, Path, Stream);
  Close<0, int>::real = diversion.add("close", Close<0, int>::call);
  DIVERT("closedir", Close, DIR*);
  DIVERT("pclose", Close, Stream);
  CloseStream::real = diversion.add("fclose", CloseStream::call);
  Duplicate<0>::real = diversion.add("dup2", Duplicate<0>::call);
  DIVERT("dup3", Duplicate, int);
  using CloseFrom = CloseMany<void, int>;
  using CloseRange = CloseMany<int, unsigned, unsigned, int>;
  CloseFrom::real = diversion.add("closefrom", CloseFrom::call);
  CloseRange::real = diversion.add("close_range", CloseRange::call);
  return Close<0, int>::real != nullptr && diversion.apply();
}

#undef DIVERT

// glibc's streams make their system calls through tables of functions. Wrapping those counts what
// reaches the file, and adds nothing to a call that only fills the buffer.
template <class Wrapper>
void divert_in_streams(std::string_view function) {
  const auto library = LoadedObject::defining("_IO_file_jumps");
  if (!library) return;
  Wrapper::real = library->find_as<std::remove_pointer_t<decltype(Wrapper::real)>>(function);
  for (const std::string_view name : {"_IO_file_jumps", "_IO_wfile_jumps"}) {
    const LoadedObject::Symbol* const table = library->find(name);
    if (table == nullptr || Wrapper::real == nullptr) continue;
    for (Address& slot : std::span{pointer_to<Address>(library->address_of(*table)),
                                   table->st_size / sizeof(Address)}) {
      if (slot == address_in(Wrapper::real)) library->store({{&slot, address_in(Wrapper::call)}});
    }
  }
}

void divert_streams() {
  using Stream = std::FILE*;
  divert_in_streams<Access<0, Kind::read, ssize_t, Stream, void*, ssize_t>>("_IO_file_read");
  divert_in_streams<Access<0, Kind::write, ssize_t, Stream, const void*, ssize_t>>(
      "_IO_file_write");
  divert_in_streams<Close<0, Stream>>("_IO_file_close");
}

}  // namespace

bool can_count(TickSource ticks) {
  static const bool is_diverted = [=] {
    tick_source = ticks;
    if (!DescriptorTable::is_available() || !divert_functions()) return false;
    divert_streams();
    return true;
  }();
  return is_diverted;
}

void start_counting(const std::shared_ptr<Session>& log, FileCounter& counter) {
  descriptors.reset();
  counter_slot.open(log, counter);
}

void stop_counting() noexcept { counter_slot.close(); }
bool is_counting() noexcept { return counter_slot.is_open(); }
void stop_counting_in_child() noexcept { counter_slot.abandon_in_child(); }

}  // namespace flopwatch::impl::io
