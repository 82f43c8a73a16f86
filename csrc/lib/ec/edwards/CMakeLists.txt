target_sources(ctperf PRIVATE gnark.c)
add_curves(twisted_edwards)
