"""The audited model as a file, and scoring new rows with it."""
