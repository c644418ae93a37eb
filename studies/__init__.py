"""Worked studies. The demo ships with the package."""
