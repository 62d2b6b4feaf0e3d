weft_module(USES base wire mad fabric config routing partition history archive store policy election state sm sa pm cc admin)
