# Usage: Rscript sources_rma.R OUTPUT CDF CEL...
# Prints the CPU seconds that affy takes to read the CDF, and then the arrays through RMA.
suppressMessages({
  library(affy)
  library(makecdfenv)
})
arguments <- commandArgs(trailingOnly = TRUE)
cpu <- function(expression) sum(system.time(expression)[c("user.self", "sys.self")])

cdf_seconds <- cpu(
  layout <- make.cdf.env(basename(arguments[2]), cdf.path = dirname(arguments[2]), verbose = FALSE)
)
# just.rma is affy's quickest route: it never builds an AffyBatch.
rma_seconds <- cpu(
  result <- suppressWarnings(just.rma(filenames = arguments[-(1:2)], cdfname = "layout"))
)
write.table(exprs(result), arguments[1], sep = "\t", quote = FALSE, col.names = NA)
cat(sprintf("%s\t%f\n", c("cdf", "rma"), c(cdf_seconds, rma_seconds)), sep = "")
