"""Screen 8: the curator, as a frame around four lists."""
