# The layer for the MPI with the binary interface `abi`. That of the usual MPI has the plain targets.
include(CheckSymbolExists)

set(layer_name flopwatch_mpi_${abi})
set(mpi flopwatch_mpi_library_${abi})
set(entry flopwatch_mpi)
if(NOT abi STREQUAL flopwatch_mpi_abi)
  set(entry ${layer_name})
endif()
set(layer ${entry}_layer)

# MPIs adopt the calls of MPI 4 one family at a time, whatever version they claim.
set(definitions OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set(features LARGE_COUNTS PERSISTENT_COLLECTIVES ISENDRECV PARTITIONS FILES IDUP_WITH_INFO SESSIONS
  BUFFER_FLUSHES STATUS_ARRAYS)
set(symbols PMPI_Send_c PMPI_Bcast_init PMPI_Isendrecv PMPI_Psend_init PMPI_File_open
  PMPI_Comm_idup_with_info PMPI_Comm_create_from_group PMPI_Session_flush_buffer
  PMPI_Request_get_status_all)
set(CMAKE_REQUIRED_LIBRARIES ${mpi})
set(CMAKE_REQUIRED_QUIET ON)
foreach(feature symbol IN ZIP_LISTS features symbols)
  check_symbol_exists(${symbol} mpi.h FLOPWATCH_${abi}_HAS_${feature})
  list(APPEND definitions FLOPWATCH_MPI_HAS_${feature}=$<BOOL:${FLOPWATCH_${abi}_HAS_${feature}}>)
endforeach()

# Each of these expands calls.def in its own way.
set_source_files_properties(diversion.cpp entry_points.cpp newer_calls.cpp wrappers.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# It names no MPI library, and uses the program's. So it can never load a second one, and it fits
# all that share a binary interface, whatever their files are called.
add_library(${layer}
  channel.cpp communicators.cpp diversion.cpp error_handlers.cpp fatal_errors.cpp files.cpp launcher.cpp
  lifetime.cpp newer_calls.cpp operation.cpp partners.cpp requests.cpp rules.cpp sizes.cpp world.cpp
  wrappers.cpp ../../profile/traffic.cpp ../../system/diversion.cpp ../../system/loaded_object.cpp ../../system/environment.cpp
  ../../profile/flag.cpp)
target_link_options(${layer} PRIVATE LINKER:-z,now) # so that an MPI that lacks a call is refused at once
flopwatch_installed_library(${layer} ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(${layer} PUBLIC flopwatch)
set_target_properties(${layer} PROPERTIES
  OUTPUT_NAME ${layer_name} EXPORT_NAME mpi_layer INSTALL_RPATH $ORIGIN)

# What programs link. See entry_points.cpp for why it is static.
add_library(${entry} STATIC entry_points.cpp)
target_link_libraries(${entry} PUBLIC ${layer} ${CMAKE_DL_LIBS})
target_link_options(${entry} INTERFACE LINKER:-u,flopwatch_mpi_entry_points)
set_target_properties(${entry} PROPERTIES OUTPUT_NAME ${layer_name}_entry EXPORT_NAME mpi)

set(libs "-Wl,-u,flopwatch_mpi_entry_points -l${layer_name}_entry -l${layer_name} -ldl")
if(flopwatch_has_mpe AND abi STREQUAL flopwatch_mpi_abi)
  target_sources(${entry} PRIVATE mpe_calls.cpp)
  target_include_directories(${entry} SYSTEM PRIVATE ${MPE_INCLUDE_DIR})
  target_link_libraries(${entry} INTERFACE ${MPE_LIBRARY} ${CMAKE_THREAD_LIBS_INIT})
  target_link_options(${entry} INTERFACE LINKER:-u,flopwatch_mpi_offer_mpe)
  set(libs "-Wl,-u,flopwatch_mpi_offer_mpe ${libs} ${MPE_LIBRARY} ${CMAKE_THREAD_LIBS_INIT}")
endif()

foreach(target ${layer} ${entry})
  flopwatch_library_code(${target})
  target_compile_definitions(${target} PRIVATE ${definitions})
  target_compile_options(${target} PRIVATE -fno-plt)
  target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:${mpi},INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:${mpi},INTERFACE_COMPILE_DEFINITIONS>)
endforeach()
if(abi STREQUAL flopwatch_mpi_abi)
  add_library(flopwatch::mpi ALIAS ${entry})
  # Once installed, the package's own file finds MPI for the project's languages.
  target_link_libraries(${layer} INTERFACE $<BUILD_INTERFACE:MPI::MPI_C>)
endif()

flopwatch_install_targets(flopwatch-mpi-${abi} ${entry} ${layer})

set_property(GLOBAL PROPERTY ${layer_name}_link_flags ${libs})
if(NOT BUILD_SHARED_LIBS)
  get_property(mpi_libraries TARGET ${mpi} PROPERTY INTERFACE_LINK_LIBRARIES)
  string(JOIN " " libs ${libs} ${mpi_libraries})
endif()
flopwatch_install_pkg_config(flopwatch-mpi-${abi} REQUIRES flopwatch LIBS ${libs}
  DESCRIPTION "flopwatch with MPI counting and one report per job, for ${abi}")
