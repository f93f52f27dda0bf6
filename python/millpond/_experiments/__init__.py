"""What runs many models: backtests, the tuner and grids of trials."""
