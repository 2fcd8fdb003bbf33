#pragma once

namespace flopwatch::impl {

// Hides the signal watch from the program and from the libraries that it has loaded so far, unless
// `flopwatch run` has done so. A handler that passes a signal on to the one before it would
// otherwise take ours for one that will act on it.
void hide_signal_watch();

}  // namespace flopwatch::impl
