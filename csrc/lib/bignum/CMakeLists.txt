target_sources(ctperf PRIVATE dispatch.c ifma.c mulx.c scan.c)
if(adx IN_LIST backends)
    set_source_files_properties(scan.c TARGET_DIRECTORY ctperf PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

# A folder's instance.c is compiled once for each size of word.
function(add_word_instances subject)
    foreach(bits 32 64)
        set(instance ${subject}_${bits})
        add_library(${instance} OBJECT instance.c)
        target_include_directories(${instance} PRIVATE $<TARGET_PROPERTY:ctperf,INCLUDE_DIRECTORIES>)
        target_compile_options(${instance} PRIVATE $<TARGET_PROPERTY:ctperf,COMPILE_OPTIONS>)
        target_compile_definitions(${instance} PRIVATE FE_WORD_BITS=${bits})
        target_sources(ctperf PRIVATE $<TARGET_OBJECTS:${instance}>)
    endforeach()
endfunction()

add_word_instances(bignum)
