"""A teacher's marking: taking hand-ins in, working out marks, changing them and exporting them."""
