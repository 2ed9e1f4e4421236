"""A frozen panel of normal samples, and the analysis of one sample against it."""
