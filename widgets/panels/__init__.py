"""The panels beside the canvas. A card and its plots are data, and one code draws them all."""
