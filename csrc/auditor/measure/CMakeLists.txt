# The measuring loop is an extension of its own, so that auditing needs none of the library.
if(NOT SKBUILD)
    return()
endif()

set(binding ${PROJECT_SOURCE_DIR}/cmake/binding.py)
set(header ${CMAKE_CURRENT_SOURCE_DIR}/measure.h)
add_custom_command(
    OUTPUT _measure.c
    COMMAND ${Python_EXECUTABLE} ${binding} ctperf.leaks._measure _measure.c ${header}
    COMMAND ${CMAKE_COMMAND} -E touch _measure.c
    DEPENDS ${binding} ${header}
    VERBATIM
)
python_add_library(_measure MODULE USE_SABI 3.11 WITH_SOABI measure.c _measure.c)
install(TARGETS _measure DESTINATION ctperf/leaks)
