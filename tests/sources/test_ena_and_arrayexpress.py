import pandas as pd
import pytest

from circaflow.sources.catalogue import DataFile
from circaflow.sources.ena import parse_file_report
from circaflow.sources.sdrf import read_sdrf
from circaflow.sources.sheet import list_samples


def file_names(run):
    return [file.location.rpartition("/")[2] for file in run.files]


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("ERR2534072_1file", ["ERR2534072.fastq.gz"]),
        ("SRR3098579_2files", ["SRR3098579_1.fastq.gz", "SRR3098579_2.fastq.gz"]),
        ("SRR1603661_3files", ["SRR1603661_1.fastq.gz", "SRR1603661_2.fastq.gz"]),
        ("SRR9320616_31fields", ["SRR9320616.fastq.gz"]),
    ],
)
def test_real_file_reports(samples, name, files):
    (run,) = parse_file_report((samples / f"ena/filereport_{name}.tsv").read_text(), name)
    assert file_names(run) == files


def test_sizes_and_checksums_stay_with_their_files(samples):
    (run,) = parse_file_report((samples / "ena/filereport_SRR1603661_3files.tsv").read_text(), "")
    link = "ftp.sra.ebi.ac.uk/vol1/fastq/SRR160/001/SRR1603661/SRR1603661_1.fastq.gz"
    assert run.files[0] == DataFile(link, 6751980628, "502a9a482bfa5aa75865ccc0105ad13c")


def test_runs_without_ordinary_reads():
    rows = [
        "R1\t\ta_R2.fq.gz;a_R1.fq.gz",
        "R2\t\ta.bam",
        "R3\tR_1.fastq.gz;R_2.fastq.gz;R_3.fastq.gz\t",
    ]
    submitted, aligned, single_cell = parse_file_report(
        "\n".join(["run_accession\tfastq_ftp\tsubmitted_ftp", *rows]), ""
    )
    assert file_names(submitted) == ["a_R1.fq.gz", "a_R2.fq.gz"]
    assert "no FASTQ" in aligned.problem
    assert "more than two reads" in single_cell.problem
    assert parse_file_report("", "") == []


@pytest.mark.parametrize(
    ("name", "count", "sample", "field", "value", "data"),
    [
        ("E-MTAB-1443.hyb", 6, "OCI_IBET_1", "compound", "I-BET151", ["raw_data_OCI.txt"]),
        ("E-MTAB-1443.seq", 3, "BRD4_LMB", "dose unit", "nanomolar", ["ERR220394"]),
        ("E-MTAB-1963", 6, "CELLS_LS+K1", "genotype", "wild type", ["ERR356440"]),
        ("E-MTAB-3050", 5, "donor A expanded cells RNA", "cell type", "expanded", ["C30058.CEL"]),
        ("E-MTAB-3624", 36, "cell10S9", "individual", "cell10S9", ["ERR920995"]),
    ],
)
def test_real_sdrfs(samples, name, count, sample, field, value, data):
    described = read_sdrf(samples / f"arrayexpress/{name}.sdrf.txt")
    assert len(described) == count
    assert described[sample].fields[field] == value
    assert described[sample].ena_accessions + described[sample].array_files == data


def test_a_time_keeps_a_unit_that_is_not_hours(tmp_path):
    (tmp_path / "sdrf").write_text(
        "Source Name\tFactor Value[time]\tUnit[time unit]\na\t4\thour\nb\t30\tminute\n"
    )
    assert [s.fields["time"] for s in read_sdrf(tmp_path / "sdrf").values()] == ["4", "30 minute"]


def test_a_real_study_with_two_sdrfs_among_many_files(server, client, samples, tmp_path):
    sdrfs = {path.name: path.read_bytes() for path in samples.glob("arrayexpress/E-MTAB-1443*")}
    server.add_biostudy("E-MTAB-1443", {f"{i}.txt": b"x" for i in range(1200)} | sdrfs)
    server.add_run("ERP1", "ERX195060", [b"reads"], "ERR220394")
    catalogue, sheet = list_samples({"accession": "E-MTAB-1443"}, client, tmp_path)
    assert sheet["library_strategy"].tolist() == [""] * 6 + ["ChIP-Seq"] * 3
    assert catalogue.samples["BRD4_LMB"].size == 5
    assert catalogue.samples["BRD4_DMSO"].problem == "ENA lists no run for ERR220396"


def test_rows_of_one_source_become_one_sample(server, client, tmp_path):
    expression = pd.DataFrame({"a": [1.0], "b": [2.0]}, ["g"])
    design = pd.DataFrame({"time": [2, 8]}, ["a", "b"])
    server.add_arrayexpress_rnaseq("E-MTAB-1", expression, design, fragments=5, paired=True, runs=3)
    catalogue, sheet = list_samples({"accession": "E-MTAB-1"}, client, tmp_path)
    assert sheet[["sample", "time", "runs"]].to_numpy().tolist() == [
        ["a", "2", "3"],
        ["b", "8", "3"],
    ]
    assert [len(run) for run in catalogue.samples["a"].runs] == [2, 2, 2]


def test_replicates_under_one_source_name_are_not_merged(tmp_path):
    (tmp_path / "sdrf").write_text(
        "Source Name\tComment[ENA_SAMPLE]\tExtract Name\tComment[ENA_RUN]\n"
        "ZT0\tERS1\trep1\tERR1\nZT0\tERS1\trep1\tERR2\nZT0\tERS2\trep2\tERR3\n"
    )
    runs = {name: s.ena_accessions for name, s in read_sdrf(tmp_path / "sdrf").items()}
    assert runs == {"rep1": ["ERR1", "ERR2"], "rep2": ["ERR3"]}


def test_a_protocols_unit_is_not_given_to_the_time(tmp_path):
    (tmp_path / "sdrf").write_text(
        "Source Name\tCharacteristics[time]\tParameter Value[shaking]\tUnit[time unit]\n"
        "a\t4\t30\tminute\n"
    )
    assert read_sdrf(tmp_path / "sdrf")["a"].fields == {"source_name": "a", "time": "4"}
