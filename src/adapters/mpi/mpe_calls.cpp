// Hands MPE's functions to the runtime. MPE is a static library that the program may use itself,
// so this file is linked into the program, where there is one copy of it. It must not need the C++
// runtime.
#include "ports/mpe_calls.hpp"

#include <mpi.h>
// MPE's header needs MPI's before it.
#include <mpe_log.h>

#include "ports/adapter.hpp"

extern "C" [[gnu::constructor(101)]] void flopwatch_mpi_offer_mpe() {
  using namespace flopwatch::impl;
  if (const AdapterHost* host = flopwatch_internal_adapter_host(adapter_version)) {
    host->offer_mpe({MPE_Initialized_logging, MPE_Init_log, MPE_Describe_state, MPE_Log_event,
                     MPE_Log_sync_clocks, MPE_Finish_log});
  }
}
