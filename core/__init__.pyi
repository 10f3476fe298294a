from . import golf as golf
from . import seka as seka
from .errors import InputError as InputError
from .report import Interrupted as Interrupted
from .report import Report as Report
from .runs.batch import batch as batch
from .version import __version__ as __version__
