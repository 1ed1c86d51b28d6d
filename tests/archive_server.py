"""The public archives in miniature, on the loopback address and under their real URL paths.

    with ArchiveServer() as server:
        server.add_geo_rnaseq("GSE73552", expression, samples)
        config = {"archives": server.archives, "studies": ...}

Each `add_...` call takes a log2 `expression` (genes by samples), a `samples` table indexed by
sample, and optional `symbols` for the genes. It returns the samples' names in the archive. The
columns `title` and `source_name` are GEO's own fields; all others become characteristics.
"""

import gzip
import hashlib
import io
import itertools
import json
import zipfile
from dataclasses import asdict

import numpy as np
import pandas as pd

from circaflow.annotation import gene_info_path, species_name
from circaflow.sources.affymetrix.chips import find_chip
from circaflow.sources.archives import Archives
from circaflow.sources.geo.series import record_path
from tests.sources.loopback import LoopbackServer
from tests.sources.simulated_arrays import simulate_cel, simulate_chip
from tests.sources.simulated_reads import Transcriptome, simulate_reads, simulate_transcriptome

GEO = "ftp.ncbi.nlm.nih.gov/geo"
BIOSTUDIES = "www.ebi.ac.uk/biostudies"
MOUSE = "Mus musculus"
ENSEMBL_RELEASE = 115


class ArchiveServer(LoopbackServer):
    """GEO, ENA, BioStudies, Ensembl, NCBI Gene and Brainarray, holding what a test adds."""

    def __init__(self, port=0, seed=0):
        super().__init__(port)
        self.ena_runs = []
        self._rng = np.random.default_rng(seed)
        self._numbers = itertools.count(1000001)
        self._transcriptomes, self._chips, self._gene_info, self._probes = {}, {}, {}, {}
        self.files["www.ebi.ac.uk/ena/portal/api/filereport"] = self._file_report

    @property
    def archives(self):
        """The `archives` setting that sends every request here."""
        bases = {name: url for name, url in asdict(Archives()).items() if isinstance(url, str)}
        local = {name: f"{self.url}/{url.partition('://')[2]}" for name, url in bases.items()}
        return local | {"retries": 3, "backoff_seconds": 0.01}

    def add_geo_array(
        self, accession, expression, samples, symbols=None, *,
        platform="GPL6885", organism=MOUSE, linear=False,
    ):  # fmt: skip
        """Add a series of processed array values, with a probe for each gene."""
        probes = self._add_platform(platform, expression.index, symbols)
        values = (np.exp2(expression) if linear else expression).set_axis(probes)
        return self._add_series(accession, samples, platform, organism, {}, values)

    def add_geo_cel(
        self, accession, expression, samples, symbols=None, *, platform="GPL6246", organism=MOUSE
    ):
        """Add a series with CEL files and processed values, and Brainarray's CDF for its chip.

        Gene names must be Entrez IDs, and the same in all series on one platform.
        """
        names, listed, links = self._geo_names(samples), "", []
        cels = self._simulate_cels(platform, organism, expression[samples.index], symbols)
        for name, cel in zip(names, cels, strict=True):
            key = f"{GEO}/{record_path(name)}/suppl/{name}_scan (1).CEL.gz"
            self.files[key] = _gzip(cel)
            listed += f"File\t{key.rpartition('/')[2]}\t01/01/2020\t{len(self.files[key])}\tCEL\n"
            links.append(f"ftp://{key}")
        header = "#Archive/File\tName\tTime\tSize\tType\n"
        self.add_supplement(accession, "filelist.txt", (header + listed).encode())
        values = expression.set_axis(self._add_platform(platform, expression.index, symbols))
        rows = {"geo_accession": names, "supplementary_file": links}
        return self._add_series(accession, samples, platform, organism, rows, values)

    def add_geo_rnaseq(
        self, accession, expression, samples, symbols=None, *,
        platform="GPL17021", organism=MOUSE, fragments=5000, paired=True, runs=1, supplements=None,
        sample_files=None,
    ):  # fmt: skip
        """Add a sequencing series, its reads at ENA, and the transcriptome at Ensembl.

        `fragments` is the size of each of a sample's `runs`. `supplements` maps the names of
        supplementary files to their bytes, and `sample_files` one name to each sample's bytes.
        """
        added = self._add_reads(
            expression[samples.index], symbols, organism, fragments, paired, runs
        )
        rows = {
            "type": ["SRA"] * len(added),
            "library_strategy": ["RNA-Seq"] * len(added),
            "relation": [
                f"SRA: https://www.ncbi.nlm.nih.gov/sra?term={run[0]['experiment_accession']}"
                for run in added
            ],
        }
        rows["geo_accession"] = names = self._geo_names(samples)
        for number, (ending, contents) in enumerate((sample_files or {}).items(), start=1):
            rows[f"supplementary_file_{number}"] = [
                self.add_supplement(name, f"{name}_{ending}", content)
                for name, content in zip(names, contents, strict=True)
            ]
        links = [self.add_supplement(accession, *item) for item in (supplements or {}).items()]
        return self._add_series(accession, samples, platform, organism, rows, None, links)

    def add_arrayexpress_rnaseq(
        self, accession, expression, samples, symbols=None, *,
        organism=MOUSE, fragments=5000, paired=False, runs=1,
    ):  # fmt: skip
        """Add a sequencing study, its reads at ENA, and the transcriptome at Ensembl."""
        added = self._add_reads(
            expression[samples.index], symbols, organism, fragments, paired, runs
        )
        rows = [
            _sdrf_row(samples, name, organism)
            | {"Comment[LIBRARY_STRATEGY]": "RNA-Seq", "Comment[ENA_RUN]": run["run_accession"]}
            | {"Comment[FASTQ_URI]": f"ftp://{link}"}
            for name, own in zip(samples.index, added, strict=True)
            for run in own
            for link in run["fastq_ftp"].split(";")
        ]
        self.add_biostudy(accession, {f"{accession}.sdrf.txt": _tsv(rows)})
        return list(samples.index)

    def add_arrayexpress_cel(
        self, accession, expression, samples, symbols=None, *, platform="A-AFFY-45", organism=MOUSE
    ):
        """Add a study of CEL files, and Brainarray's CDF. Gene names must be Entrez IDs."""
        cels = self._simulate_cels(platform, organism, expression[samples.index], symbols)
        files = {f"{name}.CEL": cel for name, cel in zip(samples.index, cels, strict=True)}
        rows = [
            _sdrf_row(samples, name, organism)
            | {"Array Design REF": platform, "Array Data File": f"{name}.CEL"}
            for name in samples.index
        ]
        self.add_biostudy(accession, files | {f"{accession}.sdrf.txt": _tsv(rows)})
        return list(samples.index)

    def add_series_matrix(self, accession, content, platform=None):
        """Serve a gzipped series matrix; `platform` marks it as one of several."""
        name = f"{accession}{f'-{platform}' if platform else ''}_series_matrix.txt.gz"
        self.files[f"{GEO}/{record_path(accession)}/matrix/{name}"] = content

    def add_supplement(self, accession, name, content):
        key = f"{GEO}/{record_path(accession)}/suppl/{name}"
        self.files[key] = content
        return f"ftp://{key}"

    def add_biostudy(self, accession, files):
        """Serve a BioStudies record and its files, which redirect to a file host."""
        items = [{"path": name, "Size": len(content)} for name, content in files.items()]

        def page(query):
            start = int(query.get("offset", 0))
            listed = items[start : start + int(query.get("limit", 25))]
            return 200, json.dumps({"items": listed, "pagination": {"total": len(items)}}).encode()

        record = f"{BIOSTUDIES}/api/v1/studies/{accession}"
        self.files |= {record: json.dumps({"accno": accession}).encode(), f"{record}/files": page}
        for name, content in files.items():
            key = f"ftp.ebi.ac.uk/biostudies/fire/{accession}/Files/{name}"
            self.files[key] = content
            self.files[f"{BIOSTUDIES}/files/{accession}/{name}"] = lambda _, key=key: (302, key)

    def add_run(self, study, experiment, mates, run=None):
        """Serve one run's gzipped FASTQ files through ENA."""
        run = run or f"SRR{next(self._numbers)}"
        suffixes = ["_1", "_2"] if len(mates) == 2 else [""]
        keys = [f"ftp.sra.ebi.ac.uk/vol1/fastq/{run[:6]}/{run}/{run}{s}.fastq.gz" for s in suffixes]
        self.files |= dict(zip(keys, mates, strict=True))
        self.ena_runs.append(
            {
                "run_accession": run,
                "experiment_accession": experiment,
                "study_accession": study,
                "fastq_ftp": ";".join(keys),
                "fastq_md5": ";".join(hashlib.md5(mate).hexdigest() for mate in mates),
                "fastq_bytes": ";".join(str(len(mate)) for mate in mates),
            }
        )
        return self.ena_runs[-1]

    def add_gene_info(self, organism, genes, symbols):
        """List Entrez IDs in NCBI's gene table."""
        species = species_name(organism)
        known = self._gene_info.setdefault(species, {})
        known.update(zip(genes, _symbols(genes, symbols), strict=True))
        rows = "".join(f"1\t{gene}\t{symbol}\t-\t-\t-\n" for gene, symbol in known.items())
        key = f"ftp.ncbi.nlm.nih.gov/gene/DATA/{gene_info_path(species)}"
        self.files[key] = _gzip(f"#tax_id\tGeneID\tSymbol\n{rows}".encode())

    def _file_report(self, query):
        if query["accession"].startswith(("GS", "E-")):
            return 400, b"Accession(s) are not valid for this search."
        fields = query["fields"].split(",")[::-1]
        found = [run for run in self.ena_runs if query["accession"] in run.values()]
        rows = [fields, *([run.get(field, "") for field in fields] for run in found)]
        return 200, "".join("\t".join(row) + "\n" for row in rows).encode()

    def _add_reads(self, expression, symbols, organism, fragments, paired, runs):
        species = species_name(organism)
        known = self._transcriptomes.setdefault(species, Transcriptome([], [], []))
        new = ~expression.index.isin(known.genes)
        more = simulate_transcriptome(
            expression.index[new], self._rng, np.array(_symbols(expression.index, symbols))[new]
        )
        known.genes.extend(more.genes)
        known.symbols.extend(more.symbols)
        known.sequences.extend(more.sequences)
        folder = f"ftp.ensembl.org/pub/release-{ENSEMBL_RELEASE}/fasta/{species}/cdna"
        self.files[f"{folder}/{species.capitalize()}.Simulated.cdna.all.fa.gz"] = known.fasta()

        study, added = f"PRJNA{next(self._numbers)}", []
        for _, levels in expression.reindex(known.genes, fill_value=-np.inf).items():
            experiment = f"SRX{next(self._numbers)}"
            reads = (
                simulate_reads(known, levels.to_numpy(), fragments, self._rng, paired)
                for _ in range(runs)
            )
            added.append([self.add_run(study, experiment, mates) for mates in reads])
        return added

    def _simulate_cels(self, platform, organism, expression, symbols):
        kind = find_chip(platform)
        if kind not in self._chips:
            probe_sets = [f"{gene}_at" for gene in expression.index]
            self._chips[kind] = simulate_chip(probe_sets, self._rng, kind.name)
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(f"{kind.name}_ENTREZG.cdf", self._chips[kind].cdf())
            self.files[f"mbni.org/customcdf/{kind.brainarray_paths()[-1]}"] = packed.getvalue()
        self.add_gene_info(organism, expression.index, symbols)
        chip = self._chips[kind]
        levels = expression.loc[[name.removesuffix("_at") for name in chip.probe_sets]]
        return [simulate_cel(chip, column, self._rng) for column in levels.to_numpy().T]

    def _add_platform(self, platform, genes, symbols):
        known = self._probes.setdefault(platform, {})
        known.update(zip(genes, _symbols(genes, symbols), strict=True))
        rows = "".join(f"probe_{gene}\t{symbol}\t{gene}\n" for gene, symbol in known.items())
        table = f"!platform_table_begin\nID\tGene symbol\tGene ID\n{rows}!platform_table_end\n"
        key = f"{GEO}/{record_path(platform)}/annot/{platform}.annot.gz"
        self.files[key] = _gzip(f"^Annotation\n{table}".encode())
        return [f"probe_{gene}" for gene in genes]

    def _geo_names(self, samples):
        return [n if n.startswith("GSM") else f"GSM{next(self._numbers)}" for n in samples.index]

    def _add_series(self, accession, samples, platform, organism, rows, values, supplements=()):
        names = rows.get("geo_accession") or self._geo_names(samples)
        described = {
            "title": samples.get("title", samples.index),
            "geo_accession": names,
            "type": ["RNA"] * len(names),
            "source_name_ch1": samples.get("source_name", ["liver"] * len(names)),
            "organism_ch1": [organism] * len(names),
            "platform_id": [platform] * len(names),
        }
        sample_rows = list((described | rows).items()) + [
            ("characteristics_ch1", [f"{key}: {value}" for value in column])
            for key, column in samples.drop(
                columns=["title", "source_name"], errors="ignore"
            ).items()
        ]
        lines = [
            _quoted("!Series_geo_accession", [accession]),
            *(_quoted("!Series_supplementary_file", [link]) for link in supplements),
            "",
            *(_quoted(f"!Sample_{name}", cells) for name, cells in sample_rows),
            "!series_matrix_table_begin",
            _quoted('"ID_REF"', names),
        ]
        table = "" if values is None else values[samples.index].to_csv(sep="\t", header=False)
        text = "\n".join(lines) + f"\n{table}!series_matrix_table_end\n"
        self.add_series_matrix(accession, _gzip(text.encode()))
        return names


def _gzip(content):
    return gzip.compress(content, compresslevel=1, mtime=0)


def _tsv(rows):
    return pd.DataFrame(rows).to_csv(sep="\t", index=False).encode()


def _quoted(name, cells):
    return "\t".join([name, *(f'"{cell}"' for cell in cells)])


def _symbols(genes, symbols):
    return list(genes if symbols is None else symbols)


def _sdrf_row(samples, name, organism):
    factors = {f"Factor Value[{key}]": value for key, value in samples.loc[name].items()}
    return {"Source Name": name, "Characteristics[organism]": organism} | factors
