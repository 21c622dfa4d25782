"""Charts. Matplotlib draws the few that compare; templates draw the thousands of small ones."""
