"""Weka's result files, text output, scheme lines and saved experiments."""
