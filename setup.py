"""What pyproject.toml cannot say: the optional C extension, and presets that live outside src/."""

import os
from pathlib import Path

from setuptools import Extension, find_packages, setup

NATIVE = Path("src/peeksum/chunking/native")

setup(
    packages=[*find_packages("src"), "peeksum.presets"],
    package_dir={"": "src", "peeksum.presets": "configs"},
    package_data={"": ["py.typed", "*.pyi", "*.json", "*.yaml", "*.txt", "*.jinja", "*.xz"]},
    include_package_data=False,
    ext_modules=[
        Extension(
            "peeksum.chunking._native",
            sources=sorted(path.as_posix() for path in NATIVE.glob("*.c")),
            depends=sorted(path.as_posix() for path in NATIVE.glob("*.h")),
            define_macros=[("Py_LIMITED_API", "0x030B0000")],
            extra_compile_args=["/std:c11"] if os.name == "nt" else ["-std=c11", "-O3", "-fvisibility=hidden"],
            py_limited_api=True,
            # Without a compiler the install goes on, and the Python twins do the work.
            optional=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
