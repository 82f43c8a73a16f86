target_sources(ctperf PRIVATE backend.c cpu.c der_signature.c wipe.c)
