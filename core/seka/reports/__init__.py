"""The rows and layouts of Seka's larger reports."""
