"""Words, matched no more loosely than any SQL database can match them."""

from typing import NamedTuple

from diav.core.schema.cells import PADDING, cell_text, is_missing


class WordFormat(NamedTuple):
    """How a column spells its values. A cell is looked up by its `key` (see `Attribute.spellings`)."""

    trim: bool = True
    """Whether spaces around a cell mean nothing."""
    ignore_case: bool = True
    """Whether letter case means nothing. It does among `AA`, `Aa` and `aa`."""
    spellings: tuple[tuple[str, str | None], ...] = ()
    """Other spellings, each with its value, or with None if it stands for a missing one."""
    lost_in_pandas: tuple[str, ...] = ()
    """Values of a file that `pandas.read_csv` turns into NaN, such as `None`."""
    blank: str | None = None
    """The value that a missing cell stands for: the only one lost in pandas, if none was missing."""
    other: str | None = None
    """The value that stands for every word that is not listed."""
    other_digits: bool = False
    """Whether some training word that `other` stands for had digits."""
    label_type: str = ""
    """For a class column: `int`, `float` or `bool` if its values were such rather than text."""

    def key(self, cell: object) -> str | None:
        """The text by which a cell is looked up, or None if it is missing."""
        if is_missing(cell):
            return None
        text = cell_text(cell).strip(PADDING) if self.trim else cell_text(cell)
        # Databases agree only on the lower case of ASCII.
        return text.lower() if self.ignore_case and text.isascii() else text
