"""What more than one host needs."""
