"""The scanner's rules, a table for each family."""
