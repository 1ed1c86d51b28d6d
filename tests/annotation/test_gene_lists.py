import gzip

import pytest

from circaflow import InputError
from circaflow.annotation import read_gene_list, read_gmt

GENES = ["Dbp", "Per2", "H2-K1", "Nr1d1", "Tef"]
SETS = {"clock genes": ["Dbp", "Per2", "Tef"], "B": ["Alb", "Dbp"]}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "genes.txt"
        path.write_bytes(text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(GENES),
        "\ufeff" + " \r\n\r\n".join([*GENES, "Dbp"]),
        ", ".join(GENES),
        " ".join(GENES),
        "Dbp, Per2, H2-K1,\nNr1d1, Tef\n",
        "# my clock genes\n" + "\n".join(GENES),
        "My clock genes\n\nGene Symbol\n" + "\n".join(GENES),
        "rank;Symbol;p\n" + "".join(f"{i};{gene};0,5\n" for i, gene in enumerate(GENES)),
        '"","x"\n' + "".join(f'"{i}","{gene}"\n' for i, gene in enumerate(GENES)),
        '"x"\n' + "".join(f'"{i}" "{gene}"\n' for i, gene in enumerate(GENES)),
    ],
)
def test_gene_list_as_people_save_it(saved, text):
    assert read_gene_list(saved(text)) == GENES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Dbp\n2-Sep\nPer2\n", "2-Sep.*dates"),
        ("My clock genes\nDbp\nPer2\nTef\n", "line 1.*title"),
        ("".join(f"{gene}\t0.5\n" for gene in GENES), "header"),
        ("gene\n", "no genes"),
    ],
)
def test_doubtful_gene_list_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_gene_list(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "clock genes\tna\tDbp\tPer2\tTef\nB\tna\tAlb\tDbp",
        "\ufeffclock genes\t\tDbp\tPer2\tTef\tDbp\r\n\r\nB\t\tAlb \tDbp\t\t\r\nempty\tna\r\n",
        'My sets;;;;\n"clock genes";"a; b";Dbp;Per2;Tef\nB;na;Alb;Dbp;\n',
        "clock genes\t\tDbp,1.0\tPer2,1.0\tTef,0.5\nB\t\tAlb,1.0\tDbp,1.0\n",
    ],
)
def test_gmt_as_people_save_it(saved, text):
    assert read_gmt(saved(text)) == SETS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A\tna\tDbp\nA\tna\tAlb\n", "line 2.*name of its own"),
        ("A\tDbp\tAlb\tTef\nB\tAlb\tDbp\n", "second column holds genes"),
        ('A\t"open\tDbp\nB\tna\tAlb\n', "quotation mark"),
        ("Dbp\nPer2\n", "no gene sets"),
    ],
)
def test_doubtful_gmt_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_gmt(saved(text))


@pytest.mark.parametrize("name", ["hallmark.mouse.gmt", "reactome.human.gmt", "go_bp.mouse.gmt.gz"])
def test_real_gmt_files(shared, name):
    path = shared / "data/annotation" / name
    content = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    rows = [line.split("\t") for line in content.decode().splitlines()]
    assert read_gmt(path) == {row[0]: row[2:] for row in rows}
