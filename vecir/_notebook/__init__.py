"""What IPython and Jupyter show, and the `%%mlir` magic. It is loaded on first use."""
