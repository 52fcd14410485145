"""The path engine: crowds of whole paths, passive or steered, driven by the same counted noise."""
