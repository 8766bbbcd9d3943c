"""Find the skills that do the same job, and merge them."""
