"""What the agent has changed since the operator last looked, and how to put it right."""
