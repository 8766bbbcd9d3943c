"""The operator's own edits of a memory entry or a skill. Each makes a proposal."""
