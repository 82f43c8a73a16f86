target_sources(ctperf PRIVATE dispatch.c)
add_word_implementations(rsa)
