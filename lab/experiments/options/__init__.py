"""The `option` experiment: the Black–Scholes equation is a backward equation in the log of the price."""
