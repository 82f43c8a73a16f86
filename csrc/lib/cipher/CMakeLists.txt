file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(ctperf PRIVATE ${sources})
