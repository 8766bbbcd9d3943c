"""Find secrets and threats in text, mask the secrets, and make untrusted text safe to show."""
