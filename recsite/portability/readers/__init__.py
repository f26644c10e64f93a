"""Reading the files that members bring."""
