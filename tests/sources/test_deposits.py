"""The authors' own values, found with no file name and no scale given."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from circaflow import InputError

DESIGN = pd.DataFrame({"title": [f"liver ZT{hour}" for hour in (0, 6, 12, 18)]}, list("abcd"))
COUNTS = pd.DataFrame(
    np.random.default_rng(0).integers(10, 2000, (60, 4)),
    pd.Index([f"Sym{number}" for number in range(60)], name="gene"),
    DESIGN["title"].to_numpy(),
)
TPM = 1e6 * COUNTS / COUNTS.sum()


def text(table, **options):
    return table.to_csv(sep="\t", **options).encode()


@pytest.fixture
def deposited(server, measured):
    def run(supplements=None, sample_files=None, design=DESIGN, **settings):
        files = {f"GSE1_{name}": text(table) for name, table in (supplements or {}).items()}
        levels = pd.DataFrame(1.0, ["gene"], design.index)
        server.add_geo_rnaseq(
            "GSE1", levels, design, fragments=1, supplements=files, sample_files=sample_files
        )
        result = measured("GSE1", values="processed", **settings)
        return replace(result, values=result.values.sort_index(axis=1))

    return run


def test_counts_come_before_other_files_which_are_not_fetched(deposited, server):
    others = ("fpkm.txt", "normalized_counts.txt", "transcript_counts.txt", "KO_vs_WT.txt")
    result = deposited({"raw_counts.txt": COUNTS} | dict.fromkeys(others, TPM))
    np.testing.assert_array_equal(result.values, COUNTS)
    assert (result.scale, result.record["file"]) == ("counts", "GSE1_raw_counts.txt")
    assert not any(key.endswith((*others, "gene_info.gz")) for key in server.requests)


@pytest.mark.parametrize(
    ("name", "table", "scale"),
    [
        ("values.txt", TPM, "tpm"),
        ("fpkm.txt", TPM / 3, "linear"),
        ("expected_counts.txt", COUNTS + 0.5, "counts"),
        ("normalized_counts.txt", np.log2(COUNTS), "log2"),
    ],
)
def test_the_scale_follows_from_the_values_and_the_name(deposited, name, table, scale):
    assert deposited({name: table}).scale == scale


@pytest.mark.parametrize(
    "header", ["{}.raw", "Counts_{}", "/data/{}_S1_L001.sorted.bam", "{} (reads)", "{}.mm.tally"]
)
def test_columns_may_carry_an_affix(deposited, header):
    table = COUNTS.rename(columns=header.format).iloc[:, ::-1]
    np.testing.assert_array_equal(deposited({"a.txt": table}).values, COUNTS)


@pytest.mark.parametrize(("scale", "expected"), [(None, COUNTS), ("linear", TPM)])
def test_raw_columns_come_before_normalised_ones_beside_them(deposited, scale, expected):
    both = TPM.add_suffix(".normalized").join(COUNTS.add_suffix(".raw"))
    np.testing.assert_allclose(deposited({"reads.txt": both}, scale=scale).values, expected)


def test_any_field_may_name_the_column_as_r_respells_it(deposited):
    design = DESIGN.assign(library=[f"{number}b" for number in range(4)])
    table = COUNTS.set_axis("X" + design["library"], axis=1)
    np.testing.assert_array_equal(deposited({"a.txt": table}, design=design).values, COUNTS)


def test_several_matrices_are_merged_on_the_genes_that_all_list(deposited):
    result = deposited({"a_counts.txt": COUNTS.iloc[5:, 2:], "b_counts.txt": COUNTS.iloc[:-3, :2]})
    np.testing.assert_array_equal(result.values, COUNTS.iloc[5:-3])
    assert result.record["genes_not_in_all_files"] == 8


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (COUNTS, "Both GSE1_a.txt and GSE1_b.txt hold"),
        (TPM.iloc[:, 2:], "different scales"),
        (COUNTS.iloc[:, 2:].add_prefix("ID", axis=0), "only 0 genes in common"),
        (COUNTS.iloc[:, 3:], "no column for"),
    ],
)
def test_matrices_that_do_not_fit_together(deposited, other, message):
    with pytest.raises(InputError, match=message):
        deposited({"a.txt": COUNTS.iloc[:, :2], "b.txt": other})


def htseq(counts):
    return text(counts, header=False) + b"__no_feature\t999\n"


def star(counts):
    strands = pd.concat([counts + 1, counts // 50, counts], axis=1)
    return b"N_unmapped\t9\t9\t9\nN_noFeature\t5\t999999\t5\n" + text(strands, header=False)


def feature_counts(counts):
    table = pd.DataFrame({"Chr": "1", "Start": 5, "Length": 900, f"{counts.name}.bam": counts})
    return b"# Program:featureCounts v2\n" + text(table.rename_axis("Geneid"))


def rsem(counts):
    return text(pd.DataFrame({"length": 9.5, "expected_count": counts, "TPM": 1.5, "FPKM": 2.5}))


@pytest.mark.parametrize("writer", [htseq, star, feature_counts, rsem])
def test_one_file_for_each_sample(deposited, writer):
    files = {"genes.txt": [writer(COUNTS[title]) for title in COUNTS], "signal.bw": [b"x"] * 4}
    result = deposited(sample_files=files)
    np.testing.assert_array_equal(result.values.loc[COUNTS.index], COUNTS)
    assert len(result.values) == len(COUNTS)
    assert (result.scale, result.record["method"]) == ("counts", "sample_files")


def test_unnamed_columns_of_a_samples_file_are_not_guessed_between(deposited):
    with pytest.raises(InputError, match="not plain which of 'column 2', 'column 3'"):
        deposited(sample_files={"a.txt": [text(COUNTS.iloc[:, :2], header=False)] * 4})
