"""Families of narrow skills, and the one skill that gathers each of them."""
