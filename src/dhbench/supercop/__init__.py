"""SUPERCOP's formats: its data files and its directories."""
