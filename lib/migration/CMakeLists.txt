weft_module(USES base wire fabric config partition store state)
