"""Sizes that code needs as well as the stylesheets."""

WIDE = 120  # columns, from which a list and its detail sit side by side
TALL = 34  # rows, from which a wide Overview has two columns
