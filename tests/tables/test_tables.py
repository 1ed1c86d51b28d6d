import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circaflow import InputError
from circaflow.files import atomic_path
from circaflow.study import read_measurements, read_sheet, tidy_sheet
from circaflow.tables import Bundle, load_bundle, save_bundle, write_table

MATRIX = b"gene,a_ZT0,b_ZT4,c_ZT8\nDbp,1.5,2,3\nPer1,4,NA,6\nCry1,7,8,9\n"
SHEET = b"sample\ttime\tcondition\na\tZT0\twt\nb\tday 2 ZT4\tko\nc\t8\tko\n"
PIECES = [
    b"",
    b"\n",
    b"\r",
    b"\t",
    b",",
    b";",
    b'"',
    b" ",
    b"#",
    b"\x00",
    b"\xff",
    b"1e999",
    b"-",
    b".",
    "²٣".encode(),
]


@pytest.mark.parametrize(
    ("original", "read"),
    [
        (MATRIX, lambda path: read_measurements(path, "log2")),
        (MATRIX, lambda path: read_measurements(path, "log2", ["a_ZT0", "b_ZT4", "c_ZT8"])),
        (SHEET, lambda path: tidy_sheet(read_sheet(path), {})),
    ],
)
@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, 12), st.sampled_from(PIECES)), max_size=6)
)
def test_damaged_files_are_read_or_clearly_refused(tmp_path_factory, original, read, edits):
    content = original
    for start, length, piece in edits:
        content = content[:start] + piece + content[start + length :]
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_bytes(content)
    with contextlib.suppress(InputError) if edits else contextlib.nullcontext():
        assert read(path) is not None


def test_written_tables_keep_ids_and_eight_digits(tmp_path):
    ids = ["=A1", 'a"b', "x\ty", "<b>", "007", "é"]
    values = [1 / 3, 1.234567891e-200, np.nan, 0.0, -2.5e9, 24 - 1e-5]
    frame = pd.DataFrame({"p": values, "ok": True}, pd.Index(ids, name="gene"))
    write_table(frame, tmp_path / "out.tsv.gz")
    back = pd.read_csv(tmp_path / "out.tsv.gz", sep="\t", index_col=0, dtype={"gene": str})
    pd.testing.assert_frame_equal(back, frame, rtol=1e-7, atol=0)


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(OSError, match="full"), atomic_path(tmp_path / "out") as partial:
        partial.write_text("ne")
        raise OSError("full")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


def test_bundles_refuse_other_kinds_newer_versions_and_damage(tmp_path):
    path = tmp_path / "bundle.npz"
    save_bundle(Bundle({"x": np.arange(3)}), path, "study", 2)
    assert list(load_bundle(path, "study", 3).arrays["x"]) == [0, 1, 2]
    for kind, version, message in [("model", 2, "holds a study"), ("study", 1, "newer")]:
        with pytest.raises(InputError, match=message):
            load_bundle(path, kind, version)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged"):
        load_bundle(path, "study", 2)
