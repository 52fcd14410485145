"""`hopf-cole`: the nonlinear HJB equation beside the linear one for ψ."""
