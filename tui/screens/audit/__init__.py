"""Screen 7: what is wrong in the home."""
