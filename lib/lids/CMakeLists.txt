weft_module(USES base fabric)
