import gzip

import numpy as np
import pandas as pd
import pytest

from circaflow import InputError
from circaflow.sources.describe import describe_sheet
from circaflow.sources.geo.platform import read_platform
from circaflow.sources.geo.series import parse_file_list
from circaflow.sources.geo.series_matrix import (
    read_series_metadata,
    read_series_values,
)
from circaflow.sources.sheet import list_samples
from circaflow.study.geo_fields import sample_fields

EXPRESSION = pd.DataFrame([[5.0, 6.0], [9.0, 8.0]], ["11", "12"], ["a", "b"])
SAMPLES = pd.DataFrame({"time": [0, 12]}, ["a", "b"])
READS = gzip.compress(b"@r\nACGT\n+\nIIII\n")


def fields_of(samples, name):
    return sample_fields(read_series_metadata(samples / "geo/matrix" / name).samples)


@pytest.mark.parametrize(
    ("name", "count", "sample", "field", "value"),
    [
        ("GSE11969_series_matrix.resaved.txt.gz", 25, "GSM302997", "Age", "49"),
        ("GSE11969_series_matrix.resaved.txt.gz", 25, "GSM302997", "characteristics_ch2", "n/a"),
        ("GSE14520-GPL571_series_matrix.txt.gz", 43, "GSM362948", "Individual", "03-050A"),
        ("GSE14520-GPL571_series_matrix.txt.gz", 43, "GSM362948", "platform", "GPL571"),
        ("GSE37211_series_matrix.txt", 23, "GSM913874", "time", "48h"),
        ("GSE42872_series_matrix.txt.gz", 6, "GSM1052620", "cell line", "A375"),
        ("GSE52778_series_matrix.txt", 16, "GSM1275863", "treatment", "Dexamethasone"),
        ("GSE64489_series_matrix.txt.gz", 53, "GSM1572283", "title", "Aff3_Ab2_in_v6.5"),
        ("GSE99709_series_matrix.txt.gz", 12, "GSM2650749", "library_strategy", "RNA-Seq"),
    ],
)
def test_real_series_descriptions(samples, name, count, sample, field, value):
    fields = fields_of(samples, name)
    assert (len(fields), fields[sample][field]) == (count, value)


def test_misaligned_characteristics_are_filed_by_key(samples):
    name = "GSE64489_series_matrix.txt.gz"
    fields = list(fields_of(samples, name).values())
    lines = gzip.decompress((samples / "geo/matrix" / name).read_bytes()).decode().split("\n")
    rows = [line.split("\t")[1:] for line in lines if line.startswith("!Sample_characteristics")]
    assert any(len({cell.split(":")[0] for cell in row} - {'""'}) > 1 for row in rows)
    for row in rows:
        for own, cell in zip(fields, row, strict=True):
            key, _, value = cell.strip('"').partition(": ")
            assert own.get(key, "") == value


def test_odd_characteristics():
    cells = ["Sex: F", "title: mine", "drug: a", "drug: b", "clock: 12:30", "healthy"]
    fields = sample_fields(
        {
            "A": {"title": ["A"], "characteristics_ch1": cells},
            "B": {"characteristics_ch1": ["sex:M"]},
        }
    )
    assert {key: value for key, value in fields["A"].items() if value} == {
        "title": "A",
        "Sex": "F",
        "title_field": "mine",
        "drug": "a; b",
        "clock": "12:30",
        "characteristics": "healthy",
        "all_characteristics": "; ".join(cells),
    }
    assert fields["B"]["Sex"] == "M"


@pytest.mark.parametrize(
    "name",
    [
        "GSE11969_series_matrix.resaved.txt.gz",
        "GSE14520-GPL571_series_matrix.txt.gz",
        "GSE42872_series_matrix.txt.gz",
    ],
)
def test_real_series_values_agree_with_pandas(samples, name):
    path = samples / "geo/matrix" / name
    table = gzip.decompress(path.read_bytes()).decode(errors="replace").split("\n")
    start = next(i for i, line in enumerate(table) if "ID_REF" in line[:8])
    expected = pd.read_csv(
        path, sep="\t", skiprows=start, index_col=0, dtype={"ID_REF": str}, encoding="latin-1"
    ).loc[lambda frame: frame.index.notna() & ~frame.index.str.startswith("!", na=True)]
    values = read_series_values(path, list(expected.columns[::-1]))
    assert list(values.index) == list(expected.index)
    np.testing.assert_allclose(values, expected.iloc[:, ::-1], rtol=1e-12)


def test_probe_ids_stay_text_and_nulls_are_missing(tmp_path):
    (tmp_path / "matrix").write_text(
        '!Sample_geo_accession\t"A"\t"B"\n!series_matrix_table_begin\n"ID_REF"\t"A"\t"B"\n'
        "NA\t1\tnull\n007\t\t2\n!series_matrix_table_end\n"
    )
    expected = pd.DataFrame({"A": [1, np.nan], "B": [np.nan, 2]}, ["NA", "007"])
    pd.testing.assert_frame_equal(read_series_values(tmp_path / "matrix", ["A", "B"]), expected)


@pytest.mark.parametrize(
    ("name", "probe", "expected"),
    [
        ("platform/GPL96.txt.gz", "121_at", [1, "7849", "PAX8"]),
        ("platform/GPL97.annot.gz", "222431_at", [1, "10927", "SPIN1"]),
        ("platform/GPL97.annot.gz", "200067_x_at", [2, "", ""]),
        ("platform/GPL6096_family.soft.gz", "6747304", [1, "68263", "Pdhb"]),
        ("platform/GPL6096_family.soft.gz", "6747200", [0, "", ""]),
        ("soft/GSE14618.soft.gz", "1053_at", [1, "5982", "RFC2"]),
    ],
)
def test_real_platforms(samples, name, probe, expected):
    assert read_platform(samples / "geo" / name).loc[probe].tolist() == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [("platform/GPL9115.acc_cgi.txt", "sequencer"), ("soft/GSE5091_family.soft.gz", "no column")],
)
def test_platforms_without_genes_say_so(samples, name, message):
    with pytest.raises(InputError, match=message):
        read_platform(samples / "geo" / name)


def test_a_users_platform_table(tmp_path):
    (tmp_path / "probes.csv").write_text("Probe;Gene Symbol\np1;Dbp\np2;Dbp\np2;Tef\np3;\n")
    assert read_platform(tmp_path / "probes.csv").to_numpy().tolist() == [
        [1, "Dbp", "Dbp"],
        [2, "", ""],
        [0, "", ""],
    ]


def test_real_file_list(samples):
    text = (samples / "geo/suppl/GSE101426_filelist.txt").read_text()
    sizes = parse_file_list(text)
    assert len(sizes) == text.count("\nFile\t")
    assert sizes["GSM2702712_sampled-24-RBL-Donor-1-D0.hqaa.bam"] == 665334725


def test_a_superseries_of_two_platforms_and_two_projects(server, client, tmp_path):
    server.add_geo_cel("GSE1", EXPRESSION, SAMPLES)
    server.add_geo_rnaseq("GSE2", EXPRESSION, SAMPLES, fragments=10, runs=2)
    for part, platform in (("GSE1", "GPL6246"), ("GSE2", "GPL17021")):
        (matrix,) = (body for key, body in server.files.items() if f"{part}_series" in key)
        relation = gzip.compress(b'!Series_relation\t"SuperSeries of: GSE1"\n')
        server.add_series_matrix("GSE3", relation + matrix, platform)

    catalogue, sheet = list_samples({"accession": " gse3"}, client, tmp_path)
    assert sheet["platform"].tolist() == ["GPL17021"] * 2 + ["GPL6246"] * 2
    assert sheet["runs"].tolist() == ["2", "2", "1", "1"]
    for sample, size in zip(catalogue.samples.values(), sheet["download_bytes"], strict=True):
        keys = [file.location.replace("%20%281%29", " (1)") for file in sample.files]
        assert sum(len(server.files[key]) for key in keys) == int(size)
    assert not any(key.endswith((".fastq.gz", ".CEL.gz")) for key in server.requests)
    assert "time: '0' (2), '12' (2)" in describe_sheet(sheet)


def test_real_series_finds_its_runs_in_two_requests(server, client, samples, tmp_path):
    matrix = (samples / "geo/matrix/GSE52778_series_matrix.txt").read_bytes()
    server.add_series_matrix("GSE52778", gzip.compress(matrix))
    runs = pd.read_csv(samples / "sra/SraRunInfo_SRP033351.csv")
    for run in runs.itertuples():
        server.add_run(run.SRAStudy, run.Experiment, [READS, READS], run.Run)
    catalogue, _ = list_samples({"accession": "GSE52778"}, client, tmp_path)
    for run in runs.itertuples():
        assert catalogue.samples[run.SampleName].files[1].location.endswith(f"{run.Run}_2.fastq.gz")
    assert sum("filereport" in key for key in server.requests) == 2


def test_a_sample_without_a_link_to_sra_is_searched_for(server, client, samples, tmp_path):
    matrix = b'!Sample_geo_accession\t"GSM1275862"\n!Sample_type\t"SRA"\n'
    table = b"!series_matrix_table_begin\nID_REF\tGSM1275862\n!series_matrix_table_end\n"
    server.add_series_matrix("GSE9", gzip.compress(matrix + table))
    run_info = (samples / "sra/SraRunInfo_SRP033351.csv").read_bytes().split(b"\n")
    eutils = "eutils.ncbi.nlm.nih.gov/entrez/eutils"
    server.files[f"{eutils}/esearch.fcgi"] = b'{"esearchresult": {"idlist": ["1"]}}'
    server.files[f"{eutils}/efetch.fcgi"] = b"\n".join(run_info[:2])
    server.add_run("SRP033351", "SRX384345", [READS], "SRR1039508")
    catalogue, _ = list_samples({"accession": "GSE9"}, client, tmp_path)
    assert "SRR1039508" in catalogue.samples["GSM1275862"].files[0].location


@pytest.mark.parametrize(
    ("accession", "message"),
    [
        ("GSE404", "mistyped, or still private"),
        ("E-MTAB-404", "mistyped, or still private"),
        ("GSM12", "neither a GEO series"),
        ("GSE1/../2", "neither a GEO series"),
    ],
)
def test_bad_accessions(client, tmp_path, accession, message):
    with pytest.raises(InputError, match=message):
        list_samples({"accession": accession}, client, tmp_path)


def test_a_robot_check_is_not_taken_for_an_empty_series(server, client, tmp_path):
    server.add_geo_array("GSE1", EXPRESSION, SAMPLES)
    server.fail("GSE1", *["html"] * 4)
    with pytest.raises(InputError, match="robot"):
        list_samples({"accession": "GSE1"}, client, tmp_path)
