"""The checks: one folder each, whose `CHECK` holds all there is to know about it."""
