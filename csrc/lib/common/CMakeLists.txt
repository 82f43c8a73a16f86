target_sources(ctperf PRIVATE backend.c cpu.c der_signature.c wipe.c)

if(CTPERF_CHECKED)
    target_compile_options(ctperf PRIVATE -DCTP_CHECKED)
    target_sources(ctperf PRIVATE checks.c)
    # It runs at every call of the field code, so it is optimised even in a debugging build.
    set_source_files_properties(checks.c TARGET_DIRECTORY ctperf PROPERTIES COMPILE_OPTIONS -O2)
endif()
