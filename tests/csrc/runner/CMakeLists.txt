# The vector runner. It is built on request, and is not part of the wheel.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
add_executable(ctperf_check EXCLUDE_FROM_ALL ${sources})
target_link_libraries(ctperf_check PRIVATE ctperf)

# Every other file defines <its name>_operations.
list(REMOVE_ITEM sources main.c)
list(TRANSFORM sources REPLACE "(.*)\\.c$" "X(\\1_operations)")
list(JOIN sources " " subjects)
file(CONFIGURE OUTPUT subjects.h CONTENT "#define EACH_SUBJECT(X) ${subjects}\n")
target_include_directories(ctperf_check PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
