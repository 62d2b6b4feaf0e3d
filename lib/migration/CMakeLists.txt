weft_module(USES base wire fabric config store state)
