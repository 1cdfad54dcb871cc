"""`vecir.trace`: running instrumented code, decoding its events, and drawing them."""
