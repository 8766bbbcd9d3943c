"""Finding and masking secrets, and making untrusted text safe to show."""
