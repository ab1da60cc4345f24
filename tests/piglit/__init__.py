"""Runs the OpenCL program tests of piglit, the test suite of Mesa, from packs."""
