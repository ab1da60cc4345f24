"""Test vectors for the pack format. README.md says how to use them and make them again."""
