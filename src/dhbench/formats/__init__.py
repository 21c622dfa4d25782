"""Exporters of results as text. They run beside timings, so none imports pandas or matplotlib."""
