"""What every experiment gives: updates, results, readouts and arrays."""
