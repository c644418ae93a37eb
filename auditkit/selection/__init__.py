"""The ladder, the searches, and the one scoring of the holdout."""
