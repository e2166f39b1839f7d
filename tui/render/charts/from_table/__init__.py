"""Makes a Vega-Lite spec from a table and a few settings."""
