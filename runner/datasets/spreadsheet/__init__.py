"""Reading CSV and Excel files."""
