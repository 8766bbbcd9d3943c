"""Everything but the user interface."""
