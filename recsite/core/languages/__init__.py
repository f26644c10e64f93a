"""What Django’s own translation leaves to the site."""
