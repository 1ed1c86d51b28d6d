"""Tests of gene sets: on gene statistics, on peak times and on lists of genes."""

from circaflow.enrichment.camera import camera, camera_preranked
from circaflow.enrichment.phases import phase_set_enrichment
from circaflow.enrichment.ranked import over_representation, ranked_enrichment
from circaflow.enrichment.sets import GeneSets, annotate_genes, match_sets

__all__ = [
    "GeneSets",
    "annotate_genes",
    "camera",
    "camera_preranked",
    "match_sets",
    "over_representation",
    "phase_set_enrichment",
    "ranked_enrichment",
]
