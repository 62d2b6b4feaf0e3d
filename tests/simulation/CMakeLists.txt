weft_test(simulation simulation weft::manager weft::sim weft::weftctl weft_oracle)
