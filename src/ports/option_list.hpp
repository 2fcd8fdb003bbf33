// How the command learns the library's options, for its help. Private.
#pragma once

#include <flopwatch/types.h>

namespace flopwatch::impl {

using TakeOption = void(void* context, const char* name, const char* argument, const char* help);

}  // namespace flopwatch::impl

extern "C" FLOPWATCH_API void flopwatch_internal_list_options(flopwatch::impl::TakeOption* take,
                                                              void* context);
