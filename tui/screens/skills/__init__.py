"""Screen 3: the catalog, the test bench, and ways to a smaller index."""
