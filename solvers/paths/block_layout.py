"""The state of a block of particles: one flat float32 array, in which particle p's X is at [X + p].

Offsets that are known at compile time let loops over a block vectorise, and `block[p:]` is one particle's own view.
"""

BLOCK = 256
PITCH = BLOCK + 16
"""Rows that lay a multiple of 4 KB apart would make loads wait on unrelated stores."""
ROWS = 44

# What a particle last read from the fields, and then what it would read after a whole step.
READINGS = 6
DRIFT_X, DRIFT_Y, CONTROL_X, CONTROL_Y, RATE, ROOM = (row * PITCH for row in range(READINGS))
TO_DRIFT_X, TO_DRIFT_Y, TO_CONTROL_X, TO_CONTROL_Y, TO_RATE, TO_ROOM = (row * PITCH for row in range(READINGS, 12))
# What it has run up in this tick: costs, the martingale ∫u·dW/√(2T), and the number of its steps that were cut short.
TOTALS = 4
STATE_COST, EFFORT, MARTINGALE, SUBSTEPS = (row * PITCH for row in range(12, 12 + TOTALS))
# Where it is, and where a whole step would take it. This step's noise, and what is left of this tick's.
X, Y, TO_X, TO_Y, KICK_X, KICK_Y, REST_X, REST_Y = (row * PITCH for row in range(16, 24))
# Its fate, and the time of that. Whether it has yet to take this step, and to read the fields with care before it does.
FATE, ENDED, WAITING, STALE = (row * PITCH for row in range(24, 28))
GOING, ARRIVED, LOST = range(3)
# How fast its velocity has lately changed with its place.
STIFFNESS = 28 * PITCH
# What it had paid for its state before the totals were last cleared.
SPENT = 29 * PITCH
# σ where it stands, which scales its kick and its control for a whole step.
SPREAD_X, SPREAD_Y = 30 * PITCH, 31 * PITCH
# Where a place lies among the centres of a table, and the values at nine of those.
ACROSS, UP, SPARE, NEAR = (row * PITCH for row in range(32, 36))
