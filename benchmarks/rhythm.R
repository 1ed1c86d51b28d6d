# Times R's rain and limma on the matrices that rhythm.py wrote into the given folder.
suppressMessages({library(rain); library(limma); library(edgeR)})
folder <- commandArgs(TRUE)[1]
read <- function(name) as.matrix(read.delim(file.path(folder, paste0(name, ".tsv")), row.names = 1))
report <- function(name, call, repeats = 3) {
  seconds <- replicate(repeats, sum(system.time(call())[1:2]))
  cat(name, "\t", min(seconds), "\n", sep = "")
}
values <- read("values"); gapped <- read("gapped"); counts <- read("counts"); design <- read("design")
block <- rep(1:2, 12) + 2 * rep(0:1, each = 12)
moderated <- function(fit, ...) eBayes(fit, ...)[, 5:6]$F.p.value
report("rain", function() rain(t(values[, 1:12]), 4, 24, nr.series = 2), 1)
report("rain gapped", function() rain(t(gapped[, 1:12]), 4, 24, nr.series = 2, na.rm = TRUE), 1)
report("rain 6 x 10", function() rain(matrix(rnorm(600), 60), 4, 24, nr.series = 10), 1)
report("limma", function() moderated(lmFit(values, design), trend = TRUE), 7)
report("limma robust", function() moderated(lmFit(values, design), trend = TRUE, robust = TRUE))
report("limma gapped", function() moderated(suppressWarnings(lmFit(gapped, design)), trend = TRUE))
report("voom", function() moderated(lmFit(voom(calcNormFactors(DGEList(counts)), design), design)))
report("block", function() duplicateCorrelation(values, design, block = block), 1)
