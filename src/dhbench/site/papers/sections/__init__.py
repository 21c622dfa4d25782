"""One module for each source text. Each defines `section(results: Results) -> Section`."""
