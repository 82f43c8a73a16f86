target_sources(ctperf PRIVATE expand.c)
