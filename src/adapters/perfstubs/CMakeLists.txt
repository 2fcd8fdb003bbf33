# It is for LD_PRELOAD, so it is shared even in a static build, and then holds the core.
add_library(flopwatch_perfstubs_tool SHARED queries.cpp tool.cpp)
flopwatch_library_code(flopwatch_perfstubs_tool)
target_include_directories(flopwatch_perfstubs_tool PRIVATE ${PROJECT_SOURCE_DIR}/bindings/perfstubs/include)
target_link_libraries(flopwatch_perfstubs_tool PRIVATE flopwatch Threads::Threads)

flopwatch_shared_library(flopwatch_perfstubs_tool ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(flopwatch_perfstubs_tool PROPERTIES OUTPUT_NAME flopwatch_perfstubs INSTALL_RPATH $ORIGIN)
install(TARGETS flopwatch_perfstubs_tool)
