"""Screen 7: the curator, as a frame around four lists."""
