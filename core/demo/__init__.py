"""Throwaway homes to try things on."""
