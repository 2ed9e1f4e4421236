# The baseline: ENmix's oxBS.MLE on four matrices of doubles, stored one after the other.
# Usage: Rscript enmix.R FILE PROBES PAIRS. Prints the wall and CPU seconds.
arguments <- commandArgs(trailingOnly = TRUE)
shape <- as.integer(arguments[2:3])
labels <- list(paste0("cg", seq_len(shape[1])), paste0("s", seq_len(shape[2])))
connection <- file(arguments[1], "rb")
matrices <- lapply(1:4, function(index) array(readBin(connection, "double", prod(shape)), shape, labels))
close(connection)
estimate <- ENmix::oxBS.MLE
timing <- system.time(estimate(matrices[[1]], matrices[[2]], matrices[[3]], matrices[[4]]))
cat(timing[["elapsed"]], timing[["user.self"]] + timing[["sys.self"]], "\n")
