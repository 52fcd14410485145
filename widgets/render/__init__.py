"""Pictures, clips and numbers as files, drawn by the window's own code from converged results."""
