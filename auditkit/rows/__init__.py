"""Each row's out-of-sample prediction, error and segment, for the author alone. It is no part of a report."""
