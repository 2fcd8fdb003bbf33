# What `flopwatch run` preloads into every process.
add_library(flopwatch_run SHARED libraries.cpp petsc.cpp process.cpp ../../system/diversion.cpp)
flopwatch_tool_library(flopwatch_run)
target_link_libraries(flopwatch_run PRIVATE flopwatch_loading)
