"""Which model a home uses, and the operator's consent to send text to it."""
