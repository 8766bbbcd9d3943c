"""The list of skills that the model picks from: test it, word it better and make it smaller."""
