"""Readers of IDAT files, array tables and manifests."""
