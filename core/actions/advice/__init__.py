"""What a model adds to a proposal, and the checks that its answers must pass."""
