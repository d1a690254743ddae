"""The ways in: captures, Zeek logs or a saved case, each giving a case."""

from forensic.inputs.reading import ParserChoice, read_case

__all__ = ["ParserChoice", "read_case"]
