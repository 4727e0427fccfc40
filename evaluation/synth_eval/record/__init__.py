"""What a run leaves: its rows, their figures, the gate, and the file that holds them."""
