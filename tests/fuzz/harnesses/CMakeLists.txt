# libFuzzer's harnesses. They are built on request, by Clang with -fsanitize=fuzzer-no-link.
foreach(subject points signatures)
    add_executable(fuzz_${subject} EXCLUDE_FROM_ALL ${subject}.c)
    target_link_libraries(fuzz_${subject} PRIVATE ctperf)
    target_link_options(fuzz_${subject} PRIVATE -fsanitize=fuzzer)
endforeach()
