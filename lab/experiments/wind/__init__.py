"""`wind`: a posterior over paths that is not Markov."""
