from circaflow.annotation import read_gene_info, read_homologs


def test_real_gene_info_by_entrez_and_ensembl_id(shared):
    folder = shared / "archive-samples/gene"
    genes = read_gene_info(folder / "gene_info.human.sample.tsv")
    assert genes.loc["1"].tolist() == genes.loc["ENSG00000121410"].tolist() == ["A1BG", "1"]
    assert genes.loc["3", "symbol"] == "A2MP1"


def test_homologs_are_paired_within_their_group(tmp_path):
    rows = [
        "DB Class Key\tCommon Organism Name\tNCBI Taxon ID\tSymbol\tEntrezGene ID",
        "1\tmouse, laboratory\t10090\tDbp\t13170",
        "1\thuman\t9606\tDBP\t1628",
        "2\tmouse, laboratory\t10090\tIns1\t16333",
        "2\thuman\t9606\tINS\t3630",
        "3\tmouse, laboratory\t10090\tIns2\t16334",
        "3\thuman\t9606\tINS\t3630",
        "4\tmouse, laboratory\t10090\tMup1\t17840",
    ]
    (tmp_path / "report").write_text("\n".join(rows))
    assert read_homologs(tmp_path / "report").to_numpy().tolist() == [
        ["Dbp", "13170", "DBP", "1628", True],
        ["Ins1", "16333", "INS", "3630", False],
        ["Ins2", "16334", "INS", "3630", False],
    ]
