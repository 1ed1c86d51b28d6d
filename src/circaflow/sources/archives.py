"""Where the public archives are, and how links in their metadata map onto those addresses."""

import re
from dataclasses import dataclass

from circaflow.errors import InputError

# Metadata always names the original hosts, even when a mirror serves it.
_LINK_PREFIXES = {
    "ftp.ncbi.nlm.nih.gov/geo/": "geo",
    "ftp.sra.ebi.ac.uk/": "ena_files",
    "www.ebi.ac.uk/biostudies/": "biostudies",
}


@dataclass(frozen=True)
class Archives:
    """Base URLs of the services, and how patiently to ask them."""

    geo: str = "https://ftp.ncbi.nlm.nih.gov/geo"
    geo_web: str = "https://www.ncbi.nlm.nih.gov/geo"
    eutils: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    ena: str = "https://www.ebi.ac.uk/ena/portal/api"
    ena_files: str = "https://ftp.sra.ebi.ac.uk"
    biostudies: str = "https://www.ebi.ac.uk/biostudies"
    ensembl: str = "https://ftp.ensembl.org/pub"
    ncbi_gene: str = "https://ftp.ncbi.nlm.nih.gov/gene/DATA"
    mgi: str = "https://www.informatics.jax.org/downloads/reports"
    msigdb: str = "https://data.broadinstitute.org/gsea-msigdb/msigdb/release"
    brainarray: str = "http://mbni.org/customcdf"
    retries: int = 6
    backoff_seconds: float = 1.0
    timeout_seconds: float = 120.0

    def url(self, service: str, path: str) -> str:
        """Return the address of `path` under a service's base URL."""
        return f"{getattr(self, service).rstrip('/')}/{path}"

    def resolve(self, link: str) -> str:
        """Return the address of a link from metadata; links to any other host are refused."""
        bare = re.sub(r"^(ftp|https?)://", "", link)
        for prefix, service in _LINK_PREFIXES.items():
            if bare.startswith(prefix) and ".." not in bare.split("/"):
                return self.url(service, bare.removeprefix(prefix))
        raise InputError(
            f"The archive's metadata links to {link!r}, which is not on its own file host. "
            "Download the file yourself and list it in a `reads` or `arrays` sheet."
        )
