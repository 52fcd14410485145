"""Reading and writing what users keep."""
