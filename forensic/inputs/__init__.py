"""The ways in: captures, Zeek logs or a saved case, each giving a case."""

from forensic.inputs.reading import Progress, read_case

__all__ = ["Progress", "read_case"]
