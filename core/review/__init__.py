"""Read the agent's conversations, and propose what is worth keeping."""
