"""What holds for every button: a repeated press happens once, and a grave one is confirmed first."""
