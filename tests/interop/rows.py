"""A table with every type, and nulls at every depth."""

import base64
from datetime import date, datetime
from decimal import Decimal
from typing import Any

# Each column's type, and its values in the first rows. The rows after those are null in it.
COLUMNS: dict[str, tuple[str, list[Any]]] = {
    "id": ("INT", [1, 2, 3, 4, 5, 6, 7, 101, 102, 103, 104]),
    "y": ("TINYINT", [7, -128, 127, 0]),
    "h": ("SMALLINT", [300, -32768, 32767, 0]),
    "i": ("INT", [70000, -(2**31), 2**31 - 1, 0]),
    "l": ("BIGINT", [5 * 10**9, -(2**63), 2**63 - 1, 0]),
    "f": ("FLOAT", [1.5, -0.25, None, 0.0]),
    "d": ("DOUBLE", [0.1, -1.7976931348623157e308, 1e-300, 0.0]),
    "b": ("BOOLEAN", [True, False, None, True]),
    "s": ("STRING", ["plain", ' "spaced" ', "żółć 日本 😀", ""]),
    "v": ("VARCHAR(6)", ["fern", "a b", "żółć日本"]),
    "c": ("CHAR(4)", ["abcd", "z", "żółć"]),
    "bytes": ("BINARY", [b"tea", b"\x00\xff\x01\n", b"\x80"]),
    "small": ("DECIMAL(7,2)", [Decimal("12.50"), Decimal("-99999.99"), Decimal("0.01"), Decimal(0)]),
    "medium": ("DECIMAL(18,4)", [Decimal("1234567.8901"), Decimal("-99999999999999.9999")]),
    "wide": ("DECIMAL(38,10)", [Decimal("3.1415926536"), Decimal("-" + "9" * 28 + "." + "9" * 10)]),
    # The rows from 101 on have times that only Hive and trotter agree on: Julian, far off, or finer than Python's.
    "day": (
        "DATE",
        [date(2024, 2, 29), date(1900, 1, 1), date(1969, 12, 31), date(1970, 1, 1), None, None, None]
        + ["1500-03-01", "9999-12-31", "1582-10-15", "0001-01-01"],
    ),
    "ts": (
        "TIMESTAMP",
        [
            datetime.fromisoformat(text) if text else None
            for text in (
                "2024-07-01 12:30:45",
                "1955-11-05 06:15:00.25",
                "2023-11-05 01:30:00",  # The clocks of Los Angeles show it twice.
                "1970-01-01 00:00:00",
                "2023-03-12 03:00:00.001",
                "1969-12-31 23:59:59.5",
                "",
            )
        ]
        + ["1500-03-01 10:00:00", "9999-12-31 23:59:59", "2100-12-31 23:59:59.123456789", "1850-06-01 00:00:00"],
    ),
    "tags": ("ARRAY<STRING>", [["dill", "sage"], ["é", None, "x"], None, []]),
    "counts": ("MAP<STRING,INT>", [{"a": 1}, {"日": None}, None, {}]),
    "place": (
        "STRUCT<town:STRING,spot:STRUCT<lat:DOUBLE,lon:DOUBLE>>",
        [("Oslo", (59.9, 10.75)), (None, (None, 0.5)), None, ("Vik", None)],
    ),
    "pots": (
        "ARRAY<STRUCT<n:INT,herbs:ARRAY<STRING>>>",
        [[(1, ["mint", "rue"]), (2, ["bay"])], [(None, None), None], None, [(3, [])]],
    ),
    "prices": (
        "MAP<STRING,ARRAY<DECIMAL(5,2)>>",
        [{"k": [Decimal("1.25"), None]}, {"none": None}, None, {"e": []}],
    ),
    # A tag, and its value.
    "choice": ("UNIONTYPE<INT,STRING>", [(0, 7), None, (1, "seven"), (0, 8), None, (0, 9)]),
}


def rows() -> list[dict[str, Any]]:
    return [
        {name: values[row] if row < len(values) else None for name, (_, values) in COLUMNS.items()}
        for row in range(len(COLUMNS["id"][1]))
    ]


def delimited(value: Any, level: int = 1) -> str:
    """As Hive's default text format has it."""
    if isinstance(value, dict):
        return chr(level).join(f"{key}{chr(level + 1)}{delimited(item, level + 2)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return chr(level).join(delimited(item, level + 1) for item in value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return "\\N" if value is None else str(value)
