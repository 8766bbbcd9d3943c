"""Screen 4: skills that do the same job, and the merges that the agent has made itself."""
