"""Putting results from several sources into one study."""
