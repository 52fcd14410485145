"""`option`: a European option's price, as a killed expectation."""
