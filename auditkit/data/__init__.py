"""Read a table, give its columns their roles, and make the splits."""
