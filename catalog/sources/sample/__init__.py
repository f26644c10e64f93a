"""The offline sample: real ratings, their films' credits, and an invented member."""
