"""What pyproject.toml cannot say: the optional C extension, and presets that live outside src/."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages("src"), "peeksum.presets"],
    package_dir={"": "src", "peeksum.presets": "configs"},
    package_data={"": ["py.typed", "*.pyi", "*.json", "*.yaml", "*.txt", "*.jinja"]},
)
