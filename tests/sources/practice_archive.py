"""A simulated stand-in for GSE73552, on which docs/tutorial-accession.md can be tried offline.

`python -m tests.sources.practice_archive FILE` writes its address there, and serves until stopped.
"""

import signal
import sys
from contextlib import suppress
from pathlib import Path

import yaml

from circaflow.simulation import simulate_study, timed_samples
from tests.archive_server import ArchiveServer

# Made-up names keep simulated files from being cached as the real series or transcriptome.
ACCESSION, ORGANISM = "GSE0", "Simulated mouse"
FEEDING = {"AL": "Ad Libitum", "RF": "Night restricted"}


def add_practice_series(server):
    samples = timed_samples(range(2, 24, 4), 1, ["WT_AL", "WT_RF", "KO_AL"])
    study = simulate_study(200, samples, noise=0.15)
    design = samples.assign(
        genotype=samples["condition"].str[:2].map({"WT": "Wild type", "KO": "Bmal1 KO"}),
        feeding=samples["condition"].str[3:].map(FEEDING),
    )
    counts = (2**study.expression).round().astype(int)
    server.add_geo_rnaseq(
        ACCESSION,
        study.expression,
        design[["genotype", "feeding"]],
        organism=ORGANISM,
        fragments=30_000,
        runs=2,
        supplements={f"{ACCESSION}_counts.tsv": counts.to_csv(sep="\t").encode()},
    )


def point_config_at(server, path):
    config = yaml.safe_load(path.read_text()) if path.exists() else {}
    config["archives"] = server.archives
    for study in config.get("studies", {}).values():
        study["accession"] = ACCESSION
    path.write_text(yaml.safe_dump(config, sort_keys=False))


if __name__ == "__main__":
    with ArchiveServer() as practice, suppress(KeyboardInterrupt):
        add_practice_series(practice)
        point_config_at(practice, Path(sys.argv[1]))
        print(f"Serving a simulated series at {practice.url}. Stop with Ctrl-C.", flush=True)
        signal.pause()
