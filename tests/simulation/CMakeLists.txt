weft_test(simulation simulation weft::manager weft::sim weft_test_support)
