# Times base R reading the given matrix and writing it again.
path <- commandArgs(TRUE)[1]
cat("read\t", system.time(values <- read.delim(path, row.names = 1))[3], "\n")
cat("write\t", system.time(write.table(values, tempfile(), sep = "\t", quote = FALSE))[3], "\n")
