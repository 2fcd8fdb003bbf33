# The wheel's package is the installation's prefix, so these modules lie beside bin/ and lib/.
if(NOT TARGET flopwatch_readers OR NOT BUILD_SHARED_LIBS)
  message(FATAL_ERROR "flopwatch: the Python package needs the command and shared libraries")
endif()

set(CMAKE_UNITY_BUILD OFF)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "") # nanobind's own code is not ours to warn of
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

function(flopwatch_python_module name)
  nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN flopwatch${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${name} PRIVATE -Wall -Wextra)
  target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  install(TARGETS ${name} DESTINATION .)
endfunction()

# It names libflopwatch as any program does, so the loader gives it one that is already there.
flopwatch_python_module(_core blocks.cpp core.cpp handlers.cpp)
target_link_libraries(_core PRIVATE flopwatch flopwatch_any_mpi)
target_link_options(_core PRIVATE ${flopwatch_own_cxx_runtime})
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})

# Apart, so that a job does not load what only reading needs.
flopwatch_python_module(_readers readers.cpp)
target_link_libraries(_readers PRIVATE flopwatch_readers flopwatch_reports)
set_target_properties(_readers PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

add_executable(flopwatch_launcher launcher.c)
target_compile_definitions(flopwatch_launcher PRIVATE _GNU_SOURCE
  PYTHON="python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}$<$<BOOL:$<FILTER:${Python_SOABI},INCLUDE,[0-9]t->>:t>")
if(SKBUILD)
  install(PROGRAMS $<TARGET_FILE:flopwatch_launcher> DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME flopwatch)
endif()
