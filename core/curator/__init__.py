"""The use cases of a skill's lifecycle. Each makes a proposal, and writes nothing."""
