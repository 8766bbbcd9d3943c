"""What waits for a decision: Trimtab's proposals, and the writes that the host holds."""
