"""What pyproject.toml cannot say: auditkit is installed beside a model, and must leave its libraries as they are."""

import sysconfig
from pathlib import Path

from setuptools import find_packages, setup


def installed(pattern: str) -> bool:
    return any(Path(sysconfig.get_path("purelib")).glob(f"{pattern}.dist-info"))


lines = Path("requirements.txt").read_text().splitlines()
requirements = [line for line in lines if not line.startswith("#")]

# Both distributions install the package `xgboost`, so asking for one would overwrite the other.
if installed("xgboost_cpu-*"):
    requirements = [line.replace("xgboost", "xgboost-cpu") for line in requirements]

# pip would upgrade numpy to get the newest shap. pyarrow 26 needs numpy 2, and does not tell pip.
if installed("numpy-1.*"):
    requirements += ["numpy<2", "pyarrow<26"]

# Packages are found, so that a new check's folder ships without being listed.
packages = [*find_packages(include=["auditkit*"]), "auditkit.report_templates", "auditkit.studies"]

setup(install_requires=requirements, packages=packages)
