weft_module(USES base wire mad fabric config topology history store links archive state)
