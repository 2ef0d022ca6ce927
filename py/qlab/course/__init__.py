"""Lessons, the glossary and the exercises: data, and the code that reads it."""
