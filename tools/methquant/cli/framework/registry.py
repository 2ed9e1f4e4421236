"""The command registry. Classes are imported on demand, to keep the start-up time low."""

from importlib import import_module

from methquant.cli.framework.stage import Stage

GROUPS = {
    "qsea": "Methylation, copy number and DMRs from MeDIP-seq, MBD-seq or cfMeDIP-seq.",
    "oxbs": "5mC and 5hmC from paired bisulfite and oxidative bisulfite data.",
    "simulate": "Write a seeded study with known truth.",
}

# Command -> "module:Class" in `methquant.cli`. Each has a Nextflow module and a Galaxy wrapper.
_STAGE_CLASSES = {
    "genome": "genome:IndexGenome",
    "qsea count": "qsea.count:QseaCount",
    "qsea cnv": "qsea.cnv:QseaCnv",
    "qsea normalize": "qsea.normalize:QseaNormalize",
    "qsea calibrate": "qsea.calibrate:QseaCalibrate",
    "qsea methylation": "qsea.methylation:QseaMethylation",
    "qsea dmr": "qsea.dmr:QseaDmr",
    "qsea blocks": "qsea.blocks:QseaBlocks",
    "qsea panel": "qsea.panel:QseaPanel",
    "qsea outliers": "qsea.outliers:QseaOutliers",
    "qsea deconvolve": "qsea.deconvolve:QseaDeconvolve",
    "qsea fragments": "qsea.fragments:QseaFragments",
    "qsea train": "qsea.train:QseaTrain",
    "qsea predict": "qsea.predict:QseaPredict",
    "oxbs import": "oxbs.import_calls:OxbsImport",
    "oxbs conversion": "oxbs.conversion:OxbsConversion",
    "oxbs estimate": "oxbs.estimate:OxbsEstimate",
    "oxbs diff": "oxbs.diff:OxbsDiff",
    "annotate": "annotate:Annotate",
    "export": "export:Export",
    "compare": "compare:Compare",
    "report": "report:Report",
    "plot": "plot:Plot",
}
# Each chains stages; Nextflow mirrors it with a pipeline, Galaxy with a form and a workflow.
_RUN_CLASSES = {
    "qsea run": "qsea.run:QseaRun",
    "oxbs run": "oxbs.run:OxbsRun",
}
_UTILITY_CLASSES = {
    "qsea check": "qsea.check:QseaCheck",
    "analysis": "analysis:DetectAnalysis",
    "oxbs check": "oxbs.check:OxbsCheck",
    "simulate qsea": "simulate_qsea:SimulateQsea",
    "simulate oxbs": "simulate_oxbs:SimulateOxbs",
    "compile": "compile:Compile",
}
_CLASSES = _RUN_CLASSES | _STAGE_CLASSES | _UTILITY_CLASSES

STAGES, RUNS, COMMANDS = tuple(_STAGE_CLASSES), tuple(_RUN_CLASSES), tuple(_CLASSES)


def load_stage_class(command: str) -> type[Stage]:
    """Import and return the class of a command such as `qsea count`."""
    module_name, class_name = _CLASSES[command].split(":")
    stage_class: type[Stage] = getattr(import_module(f"methquant.cli.{module_name}"), class_name)
    return stage_class
