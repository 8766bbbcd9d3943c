"""What is wrong in a home, and the proposal that fixes it."""
