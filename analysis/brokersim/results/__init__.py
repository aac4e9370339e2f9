"""The result folder of docs/results.md, as plain data. Nothing here draws."""
