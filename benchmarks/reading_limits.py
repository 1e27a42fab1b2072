"""What it costs to refuse a data file that is past a default limit.

    python benchmarks/reading_limits.py

Each file goes to `inspect` in a fresh process. CPU time and peak memory are the whole process's.
"""

import gzip
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from itertools import chain, repeat
from pathlib import Path

import openpyxl

MB = 1_000_000
HEAD = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"


def many(piece: str, megabytes: int):
    return repeat(piece * (MB // len(piece)), megabytes)


def write_text(path: Path, head: str, pieces) -> None:
    with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
        file.writelines(chain([head], pieces))


def write_workbook(path: Path, head: str, pieces) -> None:
    """An empty workbook with ``head`` and the pieces for its rows."""
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            with target.open(name, "w") as member:
                if "sheet1" in name:
                    parts = chain([f"<worksheet><sheetData>{head}"], pieces, ["</sheetData></worksheet>"])
                    member.writelines(part.encode() for part in parts)
                else:
                    member.write(source.read(name))


def cases():
    wide = "@relation r\n" + "".join(f"@attribute a{j} real\n" for j in range(20_000)) + "@data\n"
    yield "gzip of 2 GB", write_text, HEAD, many("1,a\n", 2000)
    yield "xlsx of 1 GB unzipped", write_workbook, "", many(" ", 1000)
    yield "ARFF, 195 million cells in 390 MB", write_text, HEAD, many("1,a\n", 390)
    yield "the same, with CRLF and a wide character", write_text, "% 😀\r\n" + HEAD, many("1,a\r\n", 390)
    yield "ARFF, sparse, 20,000 × 1,000,000", write_text, wide, many("{}\n", 3)
    yield "ARFF, one row of 390 MB", write_text, HEAD, many("1,", 390)
    yield "ARFF, nested a million deep", write_text, "@relation r\n", many("@attribute b relational\n", 24)
    yield "CSV, 195 million cells in 390 MB", write_text, "x,y\n", many("1,a\n", 390)
    yield "CSV, one row of 390 MB", write_text, "", many("1,", 390)
    yield "CSV, 100.4 million cells in 201 MB", write_text, "x,y\n" + "1,a\n" * 200_000, many("1,a\n", 200)
    yield "xlsx, nested 3 million deep", write_workbook, "", many("<a>", 9)


def main() -> None:
    print("| input | CPU s | peak MB | message |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for what, write, head, pieces in cases():
            write(Path(folder) / "data", head, pieces)
            command = [sys.executable, "-m", "runner", "inspect", "data"]
            with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
                message = process.stderr.read().partition(". ")[0].strip()
                usage = os.wait4(process.pid, 0)[2]
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MB
            print(f"| {what} | {usage.ru_utime + usage.ru_stime:.1f} | {peak:.0f} | {message} |", flush=True)


if __name__ == "__main__":
    main()
