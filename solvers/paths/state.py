"""The state of a block of particles: one flat float32 array, in which particle p's X is at [X + p].

Offsets that are known at compile time let loops over a block vectorise, and `block[p:]` is one particle's own view.
"""

BLOCK = 256
PITCH = BLOCK + 16
"""Rows that lay a multiple of 4 KB apart would make loads wait on unrelated stores."""
ROWS = 29

# What a particle last read from the fields. DRAWN is 1 where ψ draws it through a hard edge.
DRIFT_X, DRIFT_Y, CONTROL_X, CONTROL_Y, RATE, CLEARANCE, DRAWN = (row * PITCH for row in range(7))
# Where it is, what it has paid, and this tick's noise.
X, Y, STATE_COST, EFFORT, KICK_X, KICK_Y = (row * PITCH for row in range(7, 13))
# Where a whole step would take it, what it would read there, and whether that step is safe.
TO_X, TO_Y, TO_DRIFT_X, TO_DRIFT_Y, TO_CONTROL_X, TO_CONTROL_Y, TO_RATE, TO_CLEARANCE, EASY = (
    row * PITCH for row in range(13, 22)
)
# The four centres of a table around that place, and where it lies between them.
LOWER_LEFT, LOWER_RIGHT, UPPER_LEFT, UPPER_RIGHT, ACROSS, UP, SPARE = (row * PITCH for row in range(22, ROWS))
