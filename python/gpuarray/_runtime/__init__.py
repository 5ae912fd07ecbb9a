"""Devices, contexts, streams and waits."""
