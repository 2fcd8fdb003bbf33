# One bridge serves every PETSc. It is not linked with any, and takes each symbol from the one that
# the program has loaded. A symbol that is missing must fail the loading, and not a later call.
add_library(flopwatch_petsc_bridge SHARED attach.cpp bridge.cpp layout.cpp ../../system/diversion.cpp
            ../../system/loaded_object.cpp)
flopwatch_tool_library(flopwatch_petsc_bridge)
target_link_libraries(flopwatch_petsc_bridge PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(flopwatch_petsc_bridge PRIVATE -ftls-model=global-dynamic) # static TLS is scarce
target_link_options(flopwatch_petsc_bridge PRIVATE LINKER:-z,now)
