"""Metrics, intervals and rank agreement: arrays in, numbers out."""
