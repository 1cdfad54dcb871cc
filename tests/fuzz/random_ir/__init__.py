"""Random programs of vector and tensor IR, each made both as text and as a model in Python."""
