"""Writing the files of a result folder."""
