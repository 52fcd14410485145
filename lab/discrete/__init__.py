"""What the experiments on finite worlds share: lattices, agents and their trajectories."""
