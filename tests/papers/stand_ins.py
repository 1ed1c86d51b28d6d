"""Small simulated studies under the papers' accessions, for the loopback server and nothing else.

Their fields are those that config/papers.yaml expects. So they show that the config runs, and
not that the real archives describe their samples in this way.
"""

import numpy as np
import pandas as pd

from circaflow.simulation import simulate_cohort, simulate_study, timed_samples

HUMAN = {"organism": "Homo sapiens"}
GENES = 60
LOST = ["gene01", "gene02", "gene03", "gene04"]
MSIGDB = "data.broadinstitute.org/gsea-msigdb/msigdb/release"
COLLECTIONS = {"Mm": ["m5.go.bp"], "Hs": ["c5.go.bp", "c2.cp.reactome", "h.all"]}


def knockout(times, replicates, conditions, seed):
    samples = timed_samples(times, replicates, conditions)
    options = {"rhythmic": 0.6, "differential": 0.5, "amplitude": 1.5, "noise": 0.1}
    study = simulate_study(GENES, samples, seed=seed, **options)
    # Similar levels, so that a few reads measure every gene.
    return study.expression.sub(study.truth["mean"], axis=0) + 8, samples


def cohort(samples, seed, rhythmic=0.5):
    """The same genes, with the same rhythms, in people whose phases are spread over the day."""
    truth = simulate_cohort(24, GENES, clock=1.2, rhythmic=rhythmic, amplitude=0.9).truth
    phase = np.random.default_rng(seed).permutation(samples) * 24 / samples
    sheet = pd.DataFrame({"time": phase}, [f"s{number}" for number in range(samples)])
    return simulate_study(truth, sheet, noise=0.15, seed=seed).expression, sheet


def flattened(expression, genes, samples, seed):
    """Take the rhythm of these genes out of these samples."""
    noise = np.random.default_rng(seed).normal(0, 0.15, (len(genes), len(samples)))
    expression.loc[genes, samples] = expression.loc[genes].mean(axis=1).to_numpy()[:, None] + noise


def described(expression, **fields):
    return expression, pd.DataFrame(fields, expression.columns)


def add_knockouts(server):
    values, sheet = knockout([0, 4, 8, 12, 16, 20], 1, ["Wild type", "KO"], 1)
    fields = {"genotype": sheet["condition"], "feeding": "Night restricted"}
    study = described(values, title=sheet.index, **fields)
    server.add_geo_rnaseq("GSE73552", *study, paired=False)
    values, sheet = knockout([0, 6, 12, 18], 1, ["WT", "KO"], 2)
    server.add_arrayexpress_rnaseq("E-MTAB-3428", *described(values))
    values, sheet = knockout([0, 4, 8, 12, 16, 20], 2, ["wild-type", "DKO"], 3)
    fields = {"title": sheet.index, "genotype/variation": sheet["condition"]}
    server.add_geo_array("GSE34018", *described(values, **fields), linear=True)
    return list(values.index)


def add_timed(server):
    values, sheet = cohort(48, 4)
    age = np.random.default_rng(4).integers(20, 90, 48)
    flattened(values, LOST, values.columns[age > 55], 4)
    values.iloc[-5:] += age / 50
    titles = [f"BA{area} sample {number}" for number in range(24) for area in (11, 47)]
    study = described(values, title=titles, tod=sheet["time"], age=age)
    server.add_geo_array("GSE71620", *study, platform="GPL11532", **HUMAN)

    sheet = timed_samples([9.5, 14.5, 19.5], 4, ["skin"])
    values = simulate_study(GENES, sheet, noise=0.2, seed=5).expression
    titles = [f"epidermis, subject {subject}" for _ in range(3) for subject in range(4)]
    points = [f"point {point} (of three)" for point in range(3) for _ in range(4)]
    study = described(values, title=titles, tissue="epidermis", unknown_key=points)
    server.add_geo_array("GSE35635", *study, platform="GPL6480", **HUMAN)

    values, sheet = cohort(24, 6)
    study = described(values, title=[f"Circadian time {18 + time:g}" for time in sheet["time"]])
    entrez = values.set_axis([str(900_001 + row) for row in range(GENES)])
    server.add_geo_cel("GSE11923", entrez, study[1], values.index, platform="GPL1261")

    tissues = {name: cohort(12, seed) for seed, name in enumerate(["Liv", "Kid", "Lun"])}
    values = pd.concat([part.add_prefix(name) for name, (part, _) in tissues.items()], axis=1)
    titles = [f"{name}_CT{t:g}" for name, (_, sheet) in tissues.items() for t in sheet["time"]]
    study = described(values, title=titles, source_name=[title[:3] for title in titles])
    server.add_geo_array("GSE54650", *study, platform="GPL6246", linear=True)


def add_untimed(server):
    for seed, accession in enumerate(["GSE23352", "GSE23545"], 7):
        values, _ = cohort(30, seed)
        server.add_geo_array(accession, *described(values), platform="GPL10379", **HUMAN)
    values, _ = cohort(64, 9)
    kinds = ["non_tumor"] * 28 + ["healthy"] * 2 + ["cirrhotic"] * 4 + ["tumor"] * 30
    flattened(values, LOST, values.columns[-30:], 9)
    study = described(values, title=[f"{kind} {number}" for number, kind in enumerate(kinds)])
    server.add_geo_array("GSE25097", *study, platform="GPL10687", **HUMAN)
    return list(values.index)


def serve_papers(server):
    """Add every series and gene set collection that config/papers.yaml names."""
    genes = {"Mm": add_knockouts(server), "Hs": add_untimed(server)}
    add_timed(server)
    for species, names in genes.items():
        sets = [
            f"SET_{start}\tna\t" + "\t".join(names[start : start + 15]) for start in (0, 15, 30)
        ]
        for collection in COLLECTIONS[species]:
            release = f"2025.1.{species}"
            server.files[f"{MSIGDB}/{release}/{collection}.v{release}.symbols.gmt"] = "\n".join(
                sets
            ).encode()
