target_sources(flopwatch_command PRIVATE screen.cpp top.cpp)
