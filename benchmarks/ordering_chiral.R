# Usage: Rscript ordering_chiral.R CHIRAL.R FOLDER
# Orders each FOLDER/*.tsv (clock genes by samples) with CHIRAL's defaults. Writes beside it a
# file whose first line is the CPU seconds taken, followed by the phases in radians.
arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])
for (path in Sys.glob(file.path(arguments[2], "*.tsv"))) {
  expression <- as.matrix(read.delim(path, row.names = 1))
  set.seed(1)
  seconds <- system.time(fit <- CHIRAL(expression, pbar = FALSE))
  writeLines(format(c(sum(seconds[1:2]), fit$phi), digits = 10), paste0(path, ".phases"))
}
