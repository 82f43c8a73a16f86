# The field code and tables, in CTPERF_GENERATED. Exported sources bring them ready made.
if(EXISTS ${PROJECT_SOURCE_DIR}/generated)
    set(CTPERF_GENERATED ${PROJECT_SOURCE_DIR}/generated)
else()
    if(NOT SKBUILD)
        find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
    endif()
    set(CTPERF_GENERATED "" CACHE PATH "A folder for generated code, which builds may share")
    if(NOT CTPERF_GENERATED)
        set(CTPERF_GENERATED ${PROJECT_BINARY_DIR}/generated)
    endif()
    # -S keeps an installed ctperf from standing in for this checkout.
    set(generator ${Python_EXECUTABLE} -S -X pycache_prefix=${CTPERF_GENERATED}/bytecode
        -m ctperf.codegen ${CTPERF_GENERATED})
    file(GLOB recipes CONFIGURE_DEPENDS ctperf/codegen/*.py ctperf/limbs/emit/*.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipes})
    execute_process(
        COMMAND ${generator} --index
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        COMMAND_ERROR_IS_FATAL ANY
    )
endif()
include(${CTPERF_GENERATED}/index.cmake)

# Compiles this folder's instance.c on the headers that `recipe` generates for one curve and copy.
function(add_instance recipe curve copy)
    set(instance ${curve}_${copy})
    set(folder ${CTPERF_GENERATED}/${curve}/${copy})
    add_library(${instance} OBJECT instance.c)
    if(generator)
        # The manifest changes only when a header does. Including it has the instance compiled again.
        add_custom_command(
            OUTPUT ${folder}/manifest.h
            COMMAND ${generator} --only ${recipe} ${curve} ${copy}
            DEPFILE ${folder}/manifest.d
            WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
            COMMENT "Generating ${curve} for ${copy}"
            VERBATIM
        )
        target_sources(${instance} PRIVATE ${folder}/manifest.h)
        target_compile_options(${instance} PRIVATE -include${folder}/manifest.h)
    endif()
    target_include_directories(${instance} PRIVATE
        $<TARGET_PROPERTY:ctperf,INCLUDE_DIRECTORIES> ${folder})
    target_compile_options(${instance} PRIVATE
        $<TARGET_PROPERTY:ctperf,COMPILE_OPTIONS> ${flags_of_${copy}}
        -fno-tree-slp-vectorize) # moving words into vectors and back only lengthens their chains
    target_compile_definitions(${instance} PRIVATE ${ARGN})
    target_sources(ctperf PRIVATE $<TARGET_OBJECTS:${instance}>)
endfunction()

# One instance for each tier of each chosen curve of the recipe.
function(add_curves recipe)
    foreach(curve ${curves_of_${recipe}})
        if(NOT curve IN_LIST curves)
            continue()
        endif()
        set(first CTP_FIRST_TIER)
        foreach(tier ${tiers})
            string(REPLACE tuned "${tuned_backend}" copy ${tier})
            add_instance(${recipe} ${curve} ${copy} CTP_CURVE=${curve} CTP_TIER=${tier} ${first})
            # Audits need only lines, and describing every variable would double the compile time.
            target_compile_options(${curve}_${copy} PRIVATE $<$<CONFIG:Release>:-g1>)
            unset(first)
        endforeach()
    endforeach()
endfunction()
