"""Runs work on other processes or on a Dask cluster, and splits listings into parts for them."""
