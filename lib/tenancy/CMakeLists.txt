weft_module(USES base fabric config partition store sm)
