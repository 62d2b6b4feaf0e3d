weft_module(USES base wire fabric routing)
