"""Leads a student through a lesson, in a lab that is as each step needs it."""
