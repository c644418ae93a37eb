"""The sizes that auditkit refuses, at either end."""

MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_CLASSES = 100
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_LEAVE_ONE_OUT_ROWS = 1_000

MIN_ROWS = 30
MIN_CLASS_ROWS = 10

# Steps of SQLite's virtual machine, for each query. Reading a table takes about one for each cell.
MAX_QUERY_STEPS = 500_000_000
QUERY_STEPS_PER_BYTE = 100
