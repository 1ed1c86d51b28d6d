# Writes the simulated inputs in this folder, and limma's and edgeR's answers for them.
suppressMessages({library(limma); library(edgeR)})
set.seed(1)
save <- function(x, name) {
  out <- gzfile(paste0(name, ".tsv.gz"), "w")
  write.table(signif(as.data.frame(x), 11), out, sep = "\t", quote = FALSE, row.names = FALSE)
  close(out)
}
genes <- 300
time <- rep(seq(0, 20, 4), 4)
group <- rep(0:1, each = 12)
block <- rep(1:4, each = 6)
block[c(1, 2, 13)] <- c(5, 5, 6)
angle <- 2 * pi * time / 24
design <- cbind(1, group, cos(angle), sin(angle), group * cos(angle), group * sin(angle))
level <- runif(genes, 2, 12)
spread <- sqrt(6 / rchisq(genes, 6)) * (0.2 + 2 / level) * c(rep(8, 6), rep(1, genes - 6))
noise <- matrix(rnorm(genes * 24), genes) + 0.7 * matrix(rnorm(genes * 6), genes)[, block]
values <- round(level + outer(rnorm(genes), design[, 5]) + spread * noise, 4)
weights <- round(matrix(runif(genes * 24, 0.2, 3), genes), 3)
gapped <- values
gapped[runif(length(values)) < 0.12] <- NA
gapped[1, group == 1] <- NA
depth <- runif(24, 0.5, 2)
counts <- matrix(rnbinom(genes * 24, mu = outer(2^(level - 1), depth), size = 8), genes)
counts[2, ] <- 0
for (name in c("values", "weights", "gapped", "counts", "design", "block")) save(get(name), name)

answer <- function(name, fit, ...) {
  fit <- suppressWarnings(eBayes(fit, ...))
  joint <- fit[, 5:6]
  save(cbind(coefficient = fit$coefficients[, 2], t = fit$t[, 2], t_p = fit$p.value[, 2],
             f = joint$F, f_p = joint$F.p.value, variance = fit$s2.post), paste0("answer_", name))
}
answer("plain", lmFit(values, design))
answer("trend", lmFit(values, design), trend = TRUE)
answer("weights", lmFit(values, design, weights = weights), trend = TRUE)
answer("gapped", suppressWarnings(lmFit(gapped, design)), trend = TRUE)
answer("robust", lmFit(values, design), robust = TRUE)
answer("robust_trend", lmFit(values, design), trend = TRUE, robust = TRUE)
answer("robust_gapped", suppressWarnings(lmFit(gapped, design)), trend = TRUE, robust = TRUE)
correlation <- duplicateCorrelation(values, design, block = block)$consensus.correlation
save(correlation, "correlation")
answer("block", lmFit(values, design, block = block, correlation = correlation), trend = TRUE)
answer("block_gapped", suppressWarnings(lmFit(gapped, design, block = block, correlation = 0.3)),
       trend = TRUE)
kept <- filterByExpr(counts, group = group)
libraries <- calcNormFactors(DGEList(counts))
save(cbind(kept), "kept")
save(libraries$samples$norm.factors, "tmm")
save(cpm(libraries, log = TRUE)[1:20, ], "log_cpm")
answer("voom", lmFit(voom(libraries, design), design))
