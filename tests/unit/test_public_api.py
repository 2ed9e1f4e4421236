"""What the packages export is documented, and has explicit parameters."""

import inspect
from annotationlib import Format

import pytest

import methquant

PACKAGES = ("features", "io", "oxbs", "qsea", "report", "results", "simulate")
EXPORTS = [(package, name) for package in PACKAGES for name in getattr(methquant, package).__all__]


@pytest.mark.parametrize(("package", "name"), EXPORTS)
def test_an_export_documents_its_parameters(package, name):
    export = getattr(getattr(methquant, package), name)
    assert export.__doc__
    if inspect.isfunction(export):
        parameters = inspect.signature(export, annotation_format=Format.STRING).parameters
        assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())
        assert len(parameters) <= 2 or "Parameters\n----------" in inspect.getdoc(export)
