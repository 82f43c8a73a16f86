target_sources(ctperf PRIVATE pbrsa.c pkcs1.c pss.c)
