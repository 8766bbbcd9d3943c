"""Follow a running agent: its activity, the jobs that fall due, and Discord."""
