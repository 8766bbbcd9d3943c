"""What Trimtab does when the agent's hook calls it. The agent waits, so these modules load little."""
