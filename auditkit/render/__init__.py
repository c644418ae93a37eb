"""Turn stored results into documents. Nothing here fits a model or reads a table."""
