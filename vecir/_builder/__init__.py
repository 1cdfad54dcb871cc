"""What lies behind `vecir.build` and `vecir.dialects`."""
