"""pyproject.toml can list packages or find them, not both. Finding them lets a new check's folder ship unlisted."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["auditkit*"]), "auditkit.report_templates", "auditkit.studies"])
