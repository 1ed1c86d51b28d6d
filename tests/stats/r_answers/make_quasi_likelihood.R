# edgeR's quasi-likelihood test of a changed rhythm, on simulated counts. Run it in this folder.
library(edgeR)
set.seed(1)
genes <- 1500
time <- rep(seq(0, 20, 4), each = 3, times = 2)
second <- rep(0:1, each = 18)
# Of the first 300 genes, half lose their rhythm. The others keep it, at a hundredth of the level.
kind <- rep(c("lost", "lowered", "same"), c(150, 150, genes - 300))
amplitude <- ifelse(kind == "same", 0, ifelse(kind == "lost", 0.4, 1))
wave <- amplitude * cos(outer(runif(genes, 0, 24), time, "-") * pi / 12)
wave[kind == "lost", second == 1] <- 0
mean <- 2^(rnorm(genes, 7, 1.5) + wave) / 100^outer(kind == "lowered", second)
dispersion <- 0.03 * exp(rnorm(genes, 0, 0.5))
counts <- matrix(rnbinom(length(mean), mu = mean, size = 1 / dispersion), genes)

design <- model.matrix(~ second * (cos(time * pi / 12) + sin(time * pi / 12)))
reads <- estimateDisp(calcNormFactors(DGEList(counts)), design)
p <- glmQLFTest(glmQLFit(reads, design, robust = TRUE), coef = 5:6)$table$PValue
write.table(
  data.frame(kind, p = signif(p, 4), counts), gzfile("quasi_likelihood.tsv.gz"),
  sep = "\t", quote = FALSE, row.names = FALSE
)
