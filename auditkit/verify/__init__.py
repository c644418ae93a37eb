"""Read audits that were made earlier: compare two, or verify one against its table."""
