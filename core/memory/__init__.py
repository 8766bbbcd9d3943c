"""Memory files: their format, what each entry is, and what to do with it."""
