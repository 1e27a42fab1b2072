"""The data behind the page's Explore view. The scripts in ``templates/`` only choose from it and draw it."""
