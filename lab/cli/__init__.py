"""What the command line needs beside `main`: its options, its progress and its pages of the manual."""
