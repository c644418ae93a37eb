"""The only place that fits: memo, disk cache and executor."""
