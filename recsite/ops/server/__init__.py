"""The web server: its socket, its processes, and what stands between a connection and Django."""
