"""The methods paragraphs, written from the parameters that the stage files record."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from methquant.report.document import Points, Section, Text, format_length, format_list
from methquant.results.comparison import ComparisonResult
from methquant.results.result_set import Results
from methquant.settings.assays import CHANNELS, MARK_TITLES

REFERENCES = {
    "Lienhard et al. 2017": "Lienhard M et al. QSEA: modelling of genome-wide DNA methylation from "
    "sequencing enrichment experiments. Nucleic Acids Research 2017;45(6):e44. "
    "doi:10.1093/nar/gkw1193",
    "Lienhard et al. 2014": "Lienhard M et al. MEDIPS: genome-wide differential coverage analysis "
    "of sequencing data derived from DNA enrichment experiments. Bioinformatics "
    "2014;30(2):284-286. doi:10.1093/bioinformatics/btt650",
    "Xu et al. 2016": "Xu Z et al. oxBS-MLE: an efficient method to estimate 5-methylcytosine and "
    "5-hydroxymethylcytosine in paired bisulfite and oxidative bisulfite treated DNA. "
    "Bioinformatics 2016;32(23):3667-3669. doi:10.1093/bioinformatics/btw527",
    "Houseman et al. 2016": "Houseman EA et al. OxyBS: estimation of 5-methylcytosine and "
    "5-hydroxymethylcytosine from tandem-treated oxidative bisulfite and bisulfite DNA. "
    "Bioinformatics 2016;32(16):2505-2507. doi:10.1093/bioinformatics/btw158",
    "Gardiner-Garden and Frommer 1987": "Gardiner-Garden M, Frommer M. CpG islands in vertebrate "
    "genomes. Journal of Molecular Biology 1987;196:261-282.",
}
_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "pyarrow", "pysam", "matplotlib")
_DUPLICATES = {
    "position": "duplicates were removed by position",
    "flag": "duplicates were removed as flagged upstream",
    "keep": "duplicates were kept",
}
_CALIBRATIONS = {
    "blind": "from the enrichment data alone (blind calibration)",
    "bisulfite": "against bisulfite data of the same samples",
    "reference": "against regions that are methylated throughout a reference cohort",
    "spikes": "against methylated and unmethylated spike-in controls",
    "sssi": "against a fully methylated (SssI-treated) control",
}
_ESTIMATORS = {
    "mle": "by constrained maximum likelihood, as in oxBS-MLE (Xu et al. 2016)",
    "subtract": "by subtraction, which can give negative levels",
    "oxybs": "by the beta likelihood of OxyBS (Houseman et al. 2016)",
}


def build_methods_sections(results: Results) -> list[Section]:
    if results.levels is None:
        paragraphs = [
            [*_describe_counting(results), *_describe_normalization(results)],
            list(_describe_levels(results)),
        ]
    else:
        paragraphs = [list(_describe_marks(results))]
    paragraphs[0].insert(0, f"Data were analysed with methquant {format_list(results.versions)}.")
    paragraphs.append(
        [
            *_describe_failures(results),
            *_describe_testing(results),
            *_describe_annotation(results.comparisons),
        ]
    )
    texts = [" ".join(sentences) for sentences in paragraphs if sentences]
    cited = [full for short, full in REFERENCES.items() if short in " ".join(texts)]
    tools = [f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in _LIBRARIES)]
    texts.append(f"This report was made with {format_list(tools, 20)}.")
    references = Section("References", [Points(cited)] if cited else [])
    return [Section("Methods", list(map(Text, texts))), references]


def _describe_counting(results: Results) -> Iterator[str]:
    if not (files := list(results.libraries.values())):
        return
    parameters = files[0].metadata["parameters"]
    policies = sorted({file.stats.get("duplicates") or "" for file in files} & set(_DUPLICATES))
    filters = [f"alignments needed a mapping quality of at least {parameters['min_mapq']}"]
    if parameters["max_fragment"]:
        filters.append(
            f"fragments were {parameters['min_fragment']} to {parameters['max_fragment']} bp long"
        )
    elif parameters["min_fragment"] > 1:
        filters.append(f"fragments were at least {parameters['min_fragment']} bp long")
    if policies:
        filters.append(" or ".join(_DUPLICATES[policy] for policy in policies))
    yield f"Fragments were counted in windows of {parameters['window']} bp; {format_list(filters)}."
    if any(file.stats.get("relh") for file in files):
        yield "relH, GoGe, saturation and CpG coverage follow MEDIPS (Lienhard et al. 2014)."


def _describe_normalization(results: Results) -> Iterator[str]:
    if results.counts is None or not (study := results.study):
        return
    parameters = results.counts.metadata["parameters"]
    factors = ["library size", "library factors"]
    if study.cnv is not None:
        factors.append("copy number")
    if study.preference is not None:
        factors.append("sequence preference")
    yield (
        f"Counts in {len(study.windows):,} windows of {format_length(study.width)} were "
        f"normalised for {format_list(factors)}, following QSEA (Lienhard et al. 2017)."
    )
    if not parameters["chip"]:
        pattern = parameters["pattern"]
        yield f"Background was measured in the windows with the fewest {pattern} sites."


def _describe_levels(results: Results) -> Iterator[str]:
    if results.profiles is None:
        return
    fit = results.profiles.metadata
    if how := _CALIBRATIONS.get(fit["calibration"]):
        yield f"Each sample's enrichment was calibrated {how}."
        yield "Methylation levels are posterior means with 95% credible intervals, " + (
            "from QSEA's Poisson model under a uniform prior."
            if fit["published"]
            else "from methquant's hidden Markov model, fitted to each sample alone."
        )
        if results.tables.get("outliers"):
            yield "A panel of normal samples gave the prior levels and the baseline for outliers."
        if not fit["published"] and results.min_evidence:
            yield f"Levels with an evidence below {results.min_evidence:g} were left out."


def _describe_marks(results: Results) -> Iterator[str]:
    assert results.levels is not None
    file, samples = results.levels, results.samples
    parameters = file.metadata["parameters"]
    names = {"bs": "bisulfite", "oxbs": "oxidative bisulfite", "tab": "TET-assisted bisulfite"}
    names |= {"nanopore_m": "nanopore", "nanopore_h": "nanopore"}
    chemistries = file.chemistry.values()
    assays = {names.get(a, CHANNELS[a].title): None for c in chemistries for a in c.assays}
    marks = [title for m, title in MARK_TITLES.items() if any(m in c.marks for c in chemistries)]
    yield (
        f"Levels of {format_list(marks)} were estimated for {file.estimated_count:,} {file.unit}s "
        f"from {format_list(list(assays))} "
        f"{'arrays' if file.is_array else 'sequencing'} {_ESTIMATORS[parameters['method']]}."
    )
    if file.unit in ("window", "region"):
        where = (
            f"windows of {format_length(parameters['window'])}"
            if parameters["window"]
            else "each region"
        )
        yield f"Sites were pooled within {where} before the estimation."
    if not samples["corrected"].any():
        yield "Conversion and oxidation were taken as perfect."
    elif samples.filter(like="_conversion_").notna().to_numpy().any():
        yield "Levels were corrected for each library's measured conversion and oxidation rates."
    else:
        rates = [
            f"{k.replace('_', '-')} {parameters[k]:g}"
            for k in ("conversion", "over_conversion", "oxidation")
        ]
        yield f"Levels were corrected for the stated rates: {format_list(rates)}."
    if not file.is_array:
        yield "Each level has a 95% confidence interval from its read counts."


def _describe_failures(results: Results) -> Iterator[str]:
    if dropped := list(results.samples.index[~results.samples["usable"]]):
        yield f"{format_list(dropped)} failed quality control and joined no test."


def _describe_testing(results: Results) -> Iterator[str]:
    described = dict.fromkeys(map(_describe_test, results.comparisons))
    yield from described
    if any(c.blocks is not None and len(c.blocks) for c in results.comparisons):
        yield "Hypomethylated blocks were sought in wide bins, leaving out CpG-dense windows."


def _describe_test(comparison: ComparisonResult) -> str:
    parameters = comparison.parameters
    if "mark" in comparison.identity:
        test = (
            "weighted least squares on unconstrained levels, with moderated variances, at each "
            "locus and, for regions, in segments of up to 128 neighbouring loci"
        )
        if comparison.tests.metadata.get("global", {}).get("local_tests") == "relative":
            test += ", as departures from each sample's global 5hmC"
    elif parameters["published"]:
        test = "QSEA's negative binomial model and a likelihood-ratio test in each window"
    else:
        test = (
            "methquant's scan of the counts in segments of 1 to 32 windows, with moderated "
            "variances and an error rate for whole regions"
        )
    min_effect = parameters.get("min_delta_beta")
    threshold = f" and a difference in beta value of at least {min_effect:g}" if min_effect else ""
    return (
        f"Differences were tested by {test}, under the design {parameters['design']}, and called "
        f"at a false discovery rate of {100 * parameters['fdr']:g}%{threshold}."
    )


def _describe_annotation(comparisons: list[ComparisonResult]) -> Iterator[str]:
    tables = (c.enrichment for c in comparisons if c.enrichment is not None and len(c.enrichment))
    if (table := next(tables, None)) is None:
        return
    definitions = dict(zip(table["feature"], table["definition"], strict=True))
    for feature in ("promoter", "CpG island"):
        if definitions.get(feature):
            yield f"A {feature} is {definitions[feature]}."
    yield (
        "Enrichment in features was tested against the tested loci, with a two-sided binomial test "
        "whose trials are the regions."
    )
    if any("cpg_density" in comparison.tests.columns for comparison in comparisons):
        yield "That background was matched to the called windows on CpG density and depth."
    if any(comparison.gene_sets is not None for comparison in comparisons):
        yield (
            "Gene sets were tested for over-representation among the genes whose promoter or body "
            "overlaps a called region, with a one-sided binomial test. Each gene's expected "
            "probability came from a logistic regression on its number of tested loci, length and "
            "CpG content, and genes that share a region were counted once."
        )
