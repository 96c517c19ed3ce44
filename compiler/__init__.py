"""What runs before fieldwork: rendering, training, evaluation and the native build."""
