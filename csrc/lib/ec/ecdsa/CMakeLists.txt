target_sources(ctperf PRIVATE ecdsa.c list.c message.c nonce.c)

foreach(curve ${curves_of_prime_order})
    if(curve IN_LIST curves)
        string(APPEND each_ecdsa_curve " X(${curve})")
        string(APPEND ecdsa_declarations "extern const ctp_ecdsa_curve ctp_ecdsa_${curve};\n")
    endif()
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/cmake/built_ecdsa.h.in
    ${PROJECT_BINARY_DIR}/include/ctperf/built_ecdsa.h @ONLY)
