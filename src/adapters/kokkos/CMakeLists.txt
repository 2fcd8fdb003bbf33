# The Kokkos Tools interface is a list of names, so this needs no Kokkos to build.
add_library(flopwatch_kokkos SHARED memory.cpp timers.cpp)
flopwatch_tool_library(flopwatch_kokkos)
