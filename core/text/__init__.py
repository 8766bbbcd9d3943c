"""Reading, splitting and comparing text. Knows nothing of agents."""
