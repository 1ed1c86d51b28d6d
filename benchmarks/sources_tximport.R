# Usage: Rscript sources_tximport.R OUTPUT_FOLDER TX2GENE_CSV QUANT...
# Prints the CPU seconds that tximport takes.
suppressMessages(library(tximport))
arguments <- commandArgs(trailingOnly = TRUE)
genes <- read.csv(arguments[2])

seconds <- system.time(result <- suppressMessages(tximport(
  arguments[-(1:2)],
  type = "salmon", tx2gene = genes, ignoreTxVersion = TRUE, dropInfReps = TRUE
)))
for (name in c("abundance", "counts")) {
  path <- file.path(arguments[1], paste0(name, ".tsv"))
  write.table(result[[name]], path, sep = "\t", quote = FALSE, col.names = NA)
}
cat(sprintf("tximport\t%f\n", sum(seconds[c("user.self", "sys.self")])))
