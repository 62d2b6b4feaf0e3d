weft_module(USES base wire)
