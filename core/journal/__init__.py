"""Durable file changes: drafts, locks, blobs and the write-ahead log. Knows files, not agents."""
