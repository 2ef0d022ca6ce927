"""A class's marks. It is imported when a teacher's copy is first opened."""
