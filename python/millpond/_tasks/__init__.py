"""Models: each puts a readout on any reservoir."""
