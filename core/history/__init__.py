"""The record of what the agent has changed, and what can be done with it."""
