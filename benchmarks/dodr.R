# Times R's DODR on each NAME.tsv and NAME.samples.tsv that dodr.py wrote into the given folder.
suppressMessages(library(DODR))
options(mc.cores = 1)
folder <- commandArgs(TRUE)[1]
for (name in sub(".samples.tsv", "", dir(folder, "samples.tsv"))) {
  values <- t(read.delim(file.path(folder, paste0(name, ".tsv")), row.names = 1))
  samples <- read.delim(file.path(folder, paste0(name, ".samples.tsv")))
  first <- samples$condition == samples$condition[1]
  centred <- function(rows) scale(values[rows, ], scale = FALSE)
  for (test in c("robustDODR", "HANOVA")) {
    seconds <- system.time(get(test)(
      centred(first), centred(!first), samples$time[first], samples$time[!first], 24, norm = FALSE
    ))
    cat(name, " ", test, "\t", sum(seconds[1:2]), "\n", sep = "")
  }
}
