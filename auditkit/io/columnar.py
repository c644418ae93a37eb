"""Files whose columns have types: Parquet, Feather, Stata, SAS and JSON Lines."""

import contextlib
import io
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet

from auditkit.errors import InputError
from auditkit.io.packing import Content, check_bytes, check_course, check_shape, opened
from auditkit.io.plain import narrowed
from auditkit.io.raw import Raw
from auditkit.io.schema import Change

_XPORT_ZERO = 16.0**-65
"""What pandas reads for 0 in a SAS transport file."""


@contextlib.contextmanager
def _refusing(what: str, fix: str = "Fetch or export it again.") -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise InputError(f"The {what} cannot be read ({str(error).partition(chr(10))[0]}). {fix}") from None


def read_parquet(content: Content) -> Raw:
    with _refusing("Parquet file"), opened(content) as file:
        parts = [pyarrow.parquet.read_metadata(file)]
        return _parquet(parts, lambda **how: pyarrow.parquet.ParquetFile(file, pre_buffer=False, **how).read())


def read_parquet_folder(folder: Path) -> Raw:
    """As Spark, Dask and pandas write it. Folders named like year=2024 give a column."""
    with _refusing("folder", "Name one file, or a folder that holds only the Parquet parts of one table."):
        parts = pyarrow.dataset.dataset(folder, format="parquet").get_fragments()
        return _parquet([part.metadata for part in parts], partial(pyarrow.parquet.read_table, folder))


def _parquet(parts: list[pyarrow.parquet.FileMetaData], read: Callable[..., pa.Table]) -> Raw:
    if not parts:
        raise InputError("The folder holds no Parquet files. Name the table's file.")
    check_shape(sum(part.num_rows for part in parts), parts[0].num_columns)
    groups = [part.row_group(place) for part in parts for place in range(part.num_row_groups)]
    chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
    check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks))
    # A run of equal values takes no room on disk.
    check_bytes(sum(chunk.num_values * _value_bytes(chunk.physical_type) for chunk in chunks))
    # Nor does a long text that is repeated, so texts stay packed until they have been measured.
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
    texts -= {chunk.path_in_schema for chunk in chunks if "DELTA" in "".join(chunk.encodings)}
    # Spark writes times as INT96, where 9999-12-31 would overflow as nanoseconds.
    table = read(read_dictionary=sorted(texts), coerce_int96_timestamp_unit="us")
    check_bytes(sum(_unpacked_bytes(chunk) for column in table.columns for chunk in column.chunks))
    saved_types = {field.name: field.type for field in parts[0].schema.to_arrow_schema()}
    for place, name in enumerate(table.column_names):
        if name in texts and pa.types.is_dictionary(table.field(place).type):
            table = table.set_column(place, name, table.column(place).cast(saved_types.get(name, pa.string())))
    return _from_arrow(table)


def _value_bytes(physical_type: str) -> int:
    return {"BOOLEAN": 1, "INT32": 4, "FLOAT": 4, "BYTE_ARRAY": 4}.get(physical_type, 8)


def _unpacked_bytes(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray) and not pa.types.is_primitive(array.type.value_type):
        lengths = pc.binary_length(array.dictionary).take(array.indices)
        return int(pc.sum(lengths, min_count=0).as_py())
    if isinstance(array, pa.StructArray):
        return sum(map(_unpacked_bytes, array.flatten()))
    if isinstance(array, pa.ListArray | pa.LargeListArray):
        return _unpacked_bytes(array.values)
    return int(array.nbytes)


def read_feather(content: Content) -> Raw:
    with _refusing("Feather file"), opened(content) as file:
        reader = pa.ipc.open_file(file)
        batches = []
        size = 0
        for place in range(reader.num_record_batches):
            batches.append(reader.get_batch(place))
            size += batches[-1].nbytes
            check_course(size, len(batches) / reader.num_record_batches)
        return _from_arrow(pa.Table.from_batches(batches, reader.schema))


def _from_arrow(table: pa.Table) -> Raw:
    """The columns as pandas reads them, with a named index among them."""
    check_shape(table.num_rows, table.num_columns)
    stored = table.column_names
    for place, name in enumerate(stored):
        if _would_lose_digits(table.column(place)):
            table = table.set_column(place, name, table.column(place).cast(pa.string()))
    frame = table.to_pandas(split_blocks=True, self_destruct=True, date_as_object=False)
    raw = replace(Raw.of(frame), packs_text=True)
    raw.columns += [pd.Series(frame.index.get_level_values(name)) for name in frame.index.names if name in stored]
    if len(raw.columns) < len(stored):
        raw.changes.append(Change(None, "the saved row index left out"))
    return raw


def _would_lose_digits(column: pa.ChunkedArray) -> bool:
    """pandas makes floats of whole numbers that have a gap."""
    if not pa.types.is_integer(column.type) or not column.null_count:
        return False
    return bool((pc.max(pc.abs(column)).as_py() or 0) >= 2**53)


def read_stata(content: Content) -> Raw:
    with _refusing("Stata file"), opened(content) as file:
        return replace(Raw.of(pd.read_stata(file)), packs_text=True)


def read_sas(content: Content, form: Literal["sas7bdat", "xport"], encoding: str | None) -> Raw:
    """A transport file does not name its encoding, as a sas7bdat file does."""
    encoding = encoding or ("infer" if form == "sas7bdat" else "utf-8")
    with _refusing("SAS file", "Export it again, or set data.encoding."), opened(content) as file:
        frame = pd.read_sas(file, format=form, encoding=encoding)
    return Raw.of(frame.replace(_XPORT_ZERO, 0.0))


def read_json_lines(content: Content, encoding: str | None) -> Raw:
    fix = "JSON is read with one object on each line; export the table in that form, or as CSV."
    with _refusing("JSON file", fix), opened(content) as file:
        lines = io.TextIOWrapper(file, encoding or "utf-8-sig")
        # pandas' own reader makes floats of whole numbers that have a gap, and so loses digits.
        frame = pd.DataFrame([json.loads(line) for line in lines if line.strip()], dtype=object)
    return Raw.of(frame.apply(narrowed))
