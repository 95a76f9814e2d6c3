"""The demo's footage: drawing it, and loading it on the first run."""
