from .medip import MedipStudy as MedipStudy
from .oxbs import OxbsStudy as OxbsStudy
from .oxbs_files import write_oxbs_study as write_oxbs_study
