"""The two things that pyproject.toml cannot say."""

import sysconfig
from pathlib import Path

from setuptools import find_packages, setup

lines = Path("requirements.txt").read_text().splitlines()
requirements = [line for line in lines if not line.startswith("#")]

# Both distributions install the package `xgboost`, so asking for one would overwrite the other.
if any(Path(sysconfig.get_path("purelib")).glob("xgboost_cpu-*.dist-info")):
    requirements = [line.replace("xgboost", "xgboost-cpu") for line in requirements]

# Packages are found, so that a new check's folder ships without being listed.
packages = [*find_packages(include=["auditkit*"]), "auditkit.report_templates", "auditkit.studies"]

setup(install_requires=requirements, packages=packages)
