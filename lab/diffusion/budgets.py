"""The limits on work. They count steps and never seconds, so that a final result depends on the preset alone."""

# In cell-steps: explicit time steps of one grid cell. A core takes some two thousand million a second.
FIRST_GRID = 3e7
"""A first grid that takes more is preceded by a sketch."""
EXPLICIT_WITHOUT_TRYING_IMPLICIT = 1.2e8
VALUE_GRID = 7e9
"""One grid of the refinement of V."""
EXPLICIT_MARCH = 3e9
"""One march of another experiment, beyond which it takes implicit steps."""
SINKHORN_GRID = 4e9
SINKHORN_PREVIEW = 4e6
"""The iterations before a bridge is first shown. Each later showing waits twice as long."""
GUIDANCE_GRID = 1.2e9
HJB_GRID = 1.5e9
LOGARITHMIC_STEP = 60
"""What one step in log ψ costs."""
SPLIT_STEP = 100
"""What one step of the split scheme costs."""
SPLIT_GRID = 1.2e9
"""After a march of it that takes more, no finer grid is tried."""
IMPLICIT_STEP = 30
"""What one base step costs, of the three implicit marches that give an answer and its error."""

# In cells.
STEADY_GRID = 800_000
"""One direct solve with no horizon."""
CHAINS_BUILT = 4e7
"""Summed over the epochs of a scene that changes with time. It is a few seconds."""

# In particle-steps: Heun steps of one particle. A core takes some fifty million a second.
CROWD = 6e8
PREVIEW_CROWD = 4e5
EACH_OF_A_LARGE_CROWD = 6e4
EXIT_CHECK = 2e9
RADIAL_SAMPLING = 12_000_000

# In particles.
PREVIEW_PARTICLES = 1024
"""They are the first of the whole crowd, so the rest join them with no jump."""

# In state-steps: backups of one state of a finite process.
WORTH_A_THREAD = 100_000
GRID_WORLD_DRAFT = 400_000
"""A grid world that takes more shows a draft first."""
GRID_WORLD_PREVIEW = 20_000_000
WALK_PREVIEW = 10_000_000
"""Beyond these two, an edit cancels even the first answer."""
FORWARD_MESSAGES = 300_000_000
WALK = 2**30
WALK_CONVERGENCE_PLOT = 60_000_000
