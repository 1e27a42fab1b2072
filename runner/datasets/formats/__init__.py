"""Telling a file's format, and reading the formats that need only one module."""
