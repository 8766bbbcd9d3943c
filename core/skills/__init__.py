"""Skills: their files, which ones overlap, and how they merge."""
