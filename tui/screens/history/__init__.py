"""Screen 6: what has happened in the home."""
