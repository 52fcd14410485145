"""Cards and plots as data, and the code that draws them."""
