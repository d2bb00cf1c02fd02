"""The schema: how each column's cells become values.

A column's format is decided once, in training (`diav.formats.inference`), and is saved with the model.
It then reads one cell at a time, so a row's answer cannot depend on the other rows.

These modules use only the standard library, because an exported Python function carries their source.
"""
