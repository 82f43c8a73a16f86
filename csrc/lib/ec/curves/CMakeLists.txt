target_sources(ctperf PRIVATE field.c group.c list.c pairing.c)
