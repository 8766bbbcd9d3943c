"""List each secret once, and take it out of everywhere."""
