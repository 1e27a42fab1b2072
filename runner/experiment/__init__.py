"""The validated experiment file, its plan, running it, and the store."""
