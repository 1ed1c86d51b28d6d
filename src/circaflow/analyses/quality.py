"""Checks on each study's samples, which come with its report."""

import pandas as pd

from circaflow.analyses.declaration import step
from circaflow.quality import SampleQuality, load_quality, save_quality
from circaflow.quality.studies import check_study
from circaflow.results import Dataset, stored, table
from circaflow.results.files import STUDY_WITH_COUNTS

QUALITY = stored("quality", load_quality, save_quality)
SAMPLE_QUALITY = table("sample_quality", "sample")


@step(QUALITY, SAMPLE_QUALITY)
def check_samples(data: Dataset) -> tuple[SampleQuality, pd.DataFrame]:
    checked = check_study(data[STUDY_WITH_COUNTS], data.design)
    return checked, checked.table
