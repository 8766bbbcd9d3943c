"""The profiles of one installation side by side: what they share, where they differ, and changes to several."""
