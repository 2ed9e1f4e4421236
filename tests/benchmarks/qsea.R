# The baseline: R qsea on a simulated study, from BAM files to levels, intervals and DMRs.
# Usage: Rscript qsea.R prepare|run STUDY LIBRARY WORKERS
arguments <- commandArgs(trailingOnly = TRUE)
study <- arguments[2]
.libPaths(c(arguments[3], .libPaths()))
genome <- "BSgenome.Simulated.methquant.study"

# qsea wants indexed files, and the genome as an installed package. Neither is timed.
prepare <- function() {
  source <- file.path(tempdir(), genome)
  for (folder in c("R", "inst")) dir.create(file.path(source, folder), recursive = TRUE)
  sequences <- Biostrings::readDNAStringSet(file.path(study, "genome.fa"))
  rtracklayer::export(sequences, file.path(source, "inst", "single_sequences.2bit"))
  write.dcf(
    list(Package = genome, Version = "1.0", Depends = "BSgenome"), file.path(source, "DESCRIPTION")
  )
  writeLines("import(BSgenome)", file.path(source, "NAMESPACE"))
  load <- function(libname, pkgname) {
    object <- BSgenome(
      organism = "Simulated", common_name = "Simulated", genome = "study", provider = "methquant",
      release_date = "", source_url = "", seqnames = NULL, circ_seqs = character(),
      mseqnames = NULL, seqs_pkgname = pkgname, seqs_dirpath = file.path(libname, pkgname)
    )
    assign(pkgname, object, envir = asNamespace(pkgname))
    namespaceExport(asNamespace(pkgname), pkgname)
  }
  writeLines(c(".onLoad <-", deparse(load)), file.path(source, "R", "load.R"))
  install.packages(source, arguments[3], repos = NULL, type = "source")
  Rsamtools::indexBam(Sys.glob(file.path(study, "*.bam")))
}

run <- function() {
  library(qsea)
  BiocParallel::register(BiocParallel::MulticoreParam(as.integer(arguments[4])))
  sheet <- read.csv(file.path(study, "samples.csv"))
  sheet$file_name <- file.path(study, sheet$file_name)
  rownames(sheet) <- sheet$sample_name
  set <- createQseaSet(sheet, BSgenome = genome, window_size = 250)
  set <- addCoverage(set, paired = TRUE, parallel = TRUE)
  set <- addCNV(set, "file_name", paired = TRUE, MeDIP = TRUE, parallel = TRUE)
  set <- addOffset(addPatternDensity(addLibraryFactors(set), "CG", name = "CpG"), "CpG")
  density <- getRegions(set)$CpG_density
  known <- which(density > 1 & density < 15)
  signal <- 0.25 + 0.55 * (15 - density[known]) / 15
  set <- addEnrichmentParameters(set, "CpG", signal = signal, windowIdx = known)
  methods <- c("beta", "betaLB", "betaUB")
  levels <- makeTable(set, samples = getSampleNames(set), norm_methods = methods)
  fit <- fitNBglm(set, model.matrix(~group, sheet), norm_method = "beta", parallel = TRUE)
  fit <- addContrast(set, fit, coef = 2, name = "group", parallel = TRUE)
  cat(nrow(levels), "windows,", length(isSignificant(fit, fdr_th = 0.05)), "differ\n")
}

match.fun(arguments[1])()
