weft_module(USES base wire fabric PRIVATE Threads::Threads)
