"""Running experiments off the window's thread, and compiling their kernels."""
