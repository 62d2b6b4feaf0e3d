weft_module(USES base wire mad fabric config routing partition history archive store policy election links state sm sa pm cc health tls api admin ufm)
