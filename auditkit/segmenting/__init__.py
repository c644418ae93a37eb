"""Find sets of rows by rules, and test whether a better model is to be had in them."""
