"""`trimtab curator …`."""
