# The LimoRhyde paper's workflow with rain and limma, from GSE34018's matrix to three tables.
suppressMessages({library(rain); library(limma)})
folder <- commandArgs(TRUE)[1]
values <- as.matrix(read.delim(file.path(folder, "expression.tsv.gz"), row.names = 1))
samples <- read.delim(file.path(folder, "samples.tsv"), row.names = 1)[colnames(values), ]
p <- sapply(split(seq_len(nrow(samples)), samples$condition), function(own) {
  rain(t(values[, own[order(samples$time[own])]]), 4, 24, nr.series = 2)$pVal
})
rhythm <- data.frame(p, q = p.adjust(apply(p, 1, min), "BH"), row.names = rownames(values))
knockout <- samples$condition == "knockout"
waves <- cbind(cos(samples$time * pi / 12), sin(samples$time * pi / 12))
test <- function(design, genes, terms) {
  topTable(eBayes(lmFit(values, design), trend = TRUE)[genes, ], terms, Inf, sort.by = "none")
}
changes <- test(model.matrix(~ knockout * waves), rhythm$q <= 0.01, 5:6)
unchanged <- !rownames(values) %in% rownames(changes)[changes$adj.P.Val <= 0.1]
levels <- test(model.matrix(~ knockout + waves), unchanged, 2)
for (table in list(rhythm, changes, levels)) write.table(table, tempfile(), sep = "\t")
stopifnot(sum(levels$adj.P.Val <= 0.01) == 1172)
cat("all\t", proc.time()[3], "\n")
