"""Guillermin's RNS coprocessor: its microprogram, its bases and a cycle-level model."""
