"""Ask a model. What goes out is masked, and what comes back is untrusted."""
