"""What every app uses. Nothing here knows of members or films."""
