"""Split an oversized skill into a short SKILL.md and reference files."""
