# What `flopwatch run` preloads into every process.
add_library(flopwatch_run SHARED joint_scope.cpp library.cpp mpi.cpp petsc.cpp process.cpp ../loaded_object.cpp
  ../../system/environment.cpp ../../system/files.cpp ../../system/host_guard.cpp ../../system/streams.cpp)
flopwatch_tool_library(flopwatch_run)
target_link_libraries(flopwatch_run PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(flopwatch_run PRIVATE FLOPWATCH_SOVERSION="${PROJECT_VERSION_MAJOR}")
