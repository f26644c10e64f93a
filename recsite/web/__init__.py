"""The members' pages, the API's routes and the admin site."""
