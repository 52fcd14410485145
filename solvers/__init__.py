"""Arrays in, frozen results out. The only place where Numba appears.

Every solver works in reduced units: the world's lower corner is the origin, its longer side and the horizon are both
1, and a cost is measured in units of λ. Arrays are indexed [y, x]; one dimension is a world with a single row.
"""
