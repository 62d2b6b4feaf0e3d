weft_module(USES base wire mad fabric config lids routing partition multicast election links store state)
