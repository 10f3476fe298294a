VERSION = "1.1.0"
__version__ = VERSION
