# Simulates the inputs in this folder, and stores the answers of limma 3.54.1. Run it here: Rscript make.R
library(limma)
set.seed(1)
save <- function(table, name) write.table(table, gzfile(paste0(name, ".tsv.gz")), sep = "\t", quote = FALSE)
genes <- 300
time <- rep(seq(0, 20, 4), 3)
changed <- rep(0:1, c(12, 6))
design <- cbind(1, changed, cos(time * pi / 12), sin(time * pi / 12))
level <- rnorm(genes, 8, 2)
values <- level + matrix(rnorm(genes * 18), genes) * exp(rnorm(genes, 0, 0.3) - level / 8)
values[1:20, ] <- values[1:20, ] + outer(rep(0.4, 20), changed)
values[21:50, ] <- values[21:50, ] + outer(rep(0.3, 30), rnorm(18))
values <- round(values, 3)
sets <- c(list(1:20, 11:30, 21:50), lapply(c(5, 5, 10, 20, 40, 80, 200), function(size) sample(genes, size)))
p <- function(table) table$PValue
answers <- data.frame(
  preset = p(camera(values, sets, design, 2, trend.var = TRUE, sort = FALSE)),
  no_trend = p(camera(values, sets, design, 2, sort = FALSE)),
  estimated = p(camera(values, sets, design, 2, trend.var = TRUE, inter.gene.cor = NA, sort = FALSE)),
  preranked = p(cameraPR(values[, 18] - values[, 1], sets, sort = FALSE)),
  direction = camera(values, sets, design, 2, trend.var = TRUE, sort = FALSE)$Direction,
  members = sapply(sets, paste, collapse = " ")
)
save(values, "values")
save(data.frame(time, changed), "samples")
save(answers, "answers")
