weft_module(USES base wire fabric config routing topology)
