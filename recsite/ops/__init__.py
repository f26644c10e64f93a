"""Running a site: the supervisor, its parts, upgrades, backups and housekeeping."""
