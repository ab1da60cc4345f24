"""clpack beside what a user would pick instead. Run it with scripts/benchmark."""
