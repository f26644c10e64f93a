"""What Why? and Your taste show: the steps behind a chance, and the member's rules."""
