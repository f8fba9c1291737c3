"""Evaluates one Python expression a line, and answers with a line of JSON. Values have the form that Trino gives them."""

import base64
import datetime
import decimal
import json
import sys
import time

import pyarrow as pa
from pyiceberg.catalog import load_catalog
from pyiceberg.conversions import from_bytes


def plain(scalar):
    if not scalar.is_valid:
        return None
    if pa.types.is_map(scalar.type):
        return {str(plain(entry[0])): plain(entry[1]) for entry in scalar.values}
    if pa.types.is_struct(scalar.type):
        return [plain(field) for field in scalar.values()]
    if pa.types.is_nested(scalar.type):
        return [plain(element) for element in scalar.values]
    value = scalar.as_py()
    if isinstance(value, datetime.datetime):
        return value.astimezone(datetime.timezone.utc).strftime("%Y-%m-%d %H:%M:%S.%f UTC")
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value if isinstance(value, (int, float)) else str(value)


def rows(table, condition="true"):
    """In the order of the first column."""
    data = table.scan(condition).to_arrow()
    return sorted(([plain(column[row]) for column in data.columns] for row in range(len(data))), key=lambda row: row[0])


def files_read(table, condition):
    return len(list(table.scan(condition).plan_files()))


def bounds(table):
    """The bounds in the manifest of a table with one file, by column."""
    (task,) = table.scan().plan_files()
    found = {}
    for field in table.schema().fields:
        if field.field_id in task.file.lower_bounds:
            both = [from_bytes(field.field_type, side[field.field_id]) for side in (task.file.lower_bounds, task.file.upper_bounds)]
            found[field.name] = [plain(each) for each in pa.array(both, table.schema().as_arrow().field(field.name).type)]
    return found


def await_row(catalog, name, condition):
    deadline = time.monotonic() + 60
    while not rows(catalog.load_table(name), condition):
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.02)


for line in sys.stdin:
    try:
        answer = eval(line)
    except Exception as error:
        answer = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(answer, default=str), flush=True)
