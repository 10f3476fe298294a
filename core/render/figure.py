"""The matplotlib figure on which charts are drawn. Importing this module loads matplotlib."""

import io

from matplotlib.figure import Figure


class ChartFigure(Figure):
    """A figure that Jupyter can show, although pyplot does not manage it.

    A figure of pyplot's would stay in memory until it was closed, and would be shown twice.
    """

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()
