weft_module(USES base wire mad fabric config)
