VERSION = "1.2.0"
__version__ = VERSION
