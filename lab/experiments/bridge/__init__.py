"""The `bridge` experiment: Schrödinger's bridge, the least steering that takes one distribution to another."""
