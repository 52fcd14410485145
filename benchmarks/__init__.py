"""Speed and memory, measured. Run them with ./run bench."""
