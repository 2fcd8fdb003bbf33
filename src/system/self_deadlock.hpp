// The C library takes its locks only in a process with several threads. So a program with one
// thread gets away with calling `exit` or `malloc` in a signal handler that has interrupted
// `malloc`, but beside a helper thread it would wait for itself for ever.
#pragma once

namespace flopwatch::impl {

// For helper threads to call about once a second. If the main thread is the program's only one, and
// is stuck on a lock of the C library's that no helper can be holding, this releases the lock.
void end_self_deadlock() noexcept;

}  // namespace flopwatch::impl
