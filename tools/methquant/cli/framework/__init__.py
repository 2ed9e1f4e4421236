"""Stages, pipelines and their translation to click commands."""
