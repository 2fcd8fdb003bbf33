cmake_minimum_required(VERSION 3.22)

file(STRINGS include/flopwatch/types.h version_line REGEX "define FLOPWATCH_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(flopwatch VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "Performance logging for parallel scientific programs")

include(GNUInstallDirs)

set(FLOPWATCH_MPI AUTO CACHE STRING "Build the MPI layer: ON, OFF, or AUTO for when MPI is found")
option(FLOPWATCH_MPE "Log through MPE, if it is found" ON)
set(FLOPWATCH_TLS_MODEL initial-exec CACHE STRING
    "initial-exec is fastest; global-dynamic can be loaded when static TLS has run out")
set(FLOPWATCH_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(FLOPWATCH_STATIC_CXX_RUNTIME "Give the shared libraries a hidden copy of libstdc++" ON)
option(FLOPWATCH_WERROR "Treat warnings as errors" OFF)
option(FLOPWATCH_COMMAND "Build the flopwatch command" ${PROJECT_IS_TOP_LEVEL})
option(FLOPWATCH_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build shared libraries" ON)
  option(BUILD_TESTING "Build the tests, if GoogleTest is found" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
elseif(NOT DEFINED BUILD_SHARED_LIBS)
  set(BUILD_SHARED_LIBS ON) # for this folder only
endif()

include(cmake/CompilerSettings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Packaging.cmake)

add_subdirectory(src)
add_subdirectory(bindings/perfstubs)
add_subdirectory(bindings/petsclog)
if(FLOPWATCH_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FLOPWATCH_SANITIZE MATCHES fuzzer)
  add_subdirectory(tests/fuzz)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
