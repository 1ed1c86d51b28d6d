# Simulates the inputs in this folder, and stores the answers of DODR 0.99.2 on Rfit 0.27.0.
# Run it here: Rscript make.R
library(DODR)
set.seed(1)
save <- function(table, name) write.table(table, gzfile(paste0(name, ".tsv.gz")), sep = "\t", quote = FALSE)
make <- function(name, time, genes, missing) {
  second <- seq_along(time) > length(time) / 2
  values <- t(sapply(seq_len(genes), function(gene) {
    shift <- (gene %% 2) * 24 / sqrt(length(time))
    2 * cos(2 * pi * (time - runif(1, 0, 24) - shift * second) / 24) + rt(length(time), 5) + 8 + second
  }))
  values <- round(values, 3)
  values[runif(length(values)) < missing] <- NA
  centred <- function(columns) scale(t(values[, columns]), scale = FALSE)
  test <- function(method) method(centred(!second), centred(second), time[!second], time[second], 24, norm = FALSE)
  save(values, paste0(name, ".values"))
  save(data.frame(time, second), paste0(name, ".samples"))
  save(data.frame(robust = test(robustDODR)$p.value, anova = test(HANOVA)$p.value), paste0(name, ".p"))
}
make("gapped", rep(seq(0, 20, 4), 6), 100, 0.1)
make("large", round(runif(120, 0, 24), 1), 60, 0.03)
