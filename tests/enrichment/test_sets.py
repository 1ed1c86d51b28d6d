import pandas as pd
import pytest

from circaflow import InputError
from circaflow.enrichment import annotate_genes, match_sets, over_representation
from circaflow.notes import collected_notes


def members(names, genes, symbols=()):
    sets = match_sets({"mine": {"one": names}}, genes, symbols)
    return sets.genes[sets.members.indices].tolist()


def test_members_are_found_by_id_or_symbol_once_each():
    genes = ["ENSMUSG01.4", "13170", "11865", "p1", "p2", "x"]
    symbols = ["Alb", "Dbp", "Arntl", "Per2", "Per2", None]
    names = ["ENSMUSG01", "ALB", "13170", "BMAL1", "PER2", "absent"]
    assert members(names, genes, symbols) == genes[:4]


@pytest.mark.parametrize(
    "genes",
    [
        ["ENSMUSG00000055116.6", "ENSMUSG00000005267.2", "ENSMUSG00000059824.13"],
        ["406", "57336", "1628"],
        ["Bmal1", "Zfp287", "Dbp"],
    ],
)
@pytest.mark.parametrize("names", [["ARNTL", "ZNF287"], ["11865", "ENSMUSG00000005267"]])
def test_ids_symbols_and_homologs_match_without_a_gene_table(genes, names):
    assert members(names, genes) == genes[:2]


def test_case_counts_where_it_tells_genes_apart():
    assert members(["dl"], ["Dl", "dl"]) == ["dl"]


def test_sets_of_other_names_are_refused_or_remarked_on():
    with pytest.raises(InputError, match=r"'Dbp'.*'1438211_s_at'.*Give `genes`"):
        members(["Dbp"], ["1438211_s_at"])
    with collected_notes(silent=True) as notes:
        members([f"a{n}" for n in range(100)], ["a1", *(f"b{n}" for n in range(99))])
    assert "1 of the 100 genes" in notes[0]


def test_q_values_are_within_a_collection_and_small_sets_are_dropped():
    collections = {
        "a": {"top": range(10), "tiny": range(4)},
        "b": {"top": range(10), "rest": range(50, 60)},
    }
    table = over_representation(pd.Series(range(100)) < 10, match_sets(collections, range(100)))
    assert table["set"].tolist() == ["top", "top", "rest"]
    assert (table["q"] / table["p"])[:2].tolist() == pytest.approx([1, 2])


def test_annotation_gives_a_row_for_each_gene_and_set():
    drugs = {"drugs": {"streptozocin": ["SLC2A2"], "other": ["SLC2A2", "ACE", "ALB"]}}
    cyclers = pd.DataFrame({"peak_time": [3.0, 9.0, 1.0]}, index=["Slc2a2", "Dbp", "Ace"])
    table = annotate_genes(cyclers, match_sets(drugs, ["Ace", "Alb", "Dbp", "Slc2a2"]))
    assert list(zip(table.index, table["set"], table["peak_time"], strict=True)) == [
        ("Slc2a2", "streptozocin", 3),
        ("Slc2a2", "other", 3),
        ("Ace", "other", 1),
    ]


def test_an_unmatched_gene_does_not_get_another_genes_sets():
    sets = match_sets({"drugs": {"one": ["Dbp"]}}, ["Alb", "Dbp"])
    with pytest.raises(InputError, match="not matched to 'Tef'"):
        annotate_genes(pd.DataFrame(index=["Tef"]), sets)
