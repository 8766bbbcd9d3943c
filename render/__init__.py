"""Records as Rich text, for the dashboard and the command line alike. Nothing here imports Textual.

Styles are named tones, which each front end maps to its own colours.
"""
