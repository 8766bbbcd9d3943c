"""The rules that every change must pass: when it is proposed, and again under the locks."""
