from .build import build_document as build_document
from .region_plot import plot_region as plot_region
from .render.html import write_html as write_html
from .render.pdf import write_pdf as write_pdf
from .render.workbook import write_workbook as write_workbook
