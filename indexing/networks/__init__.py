"""The pretrained networks: where they are kept, and how they are run."""
