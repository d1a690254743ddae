"""Compile the modules that import Cython, and carry the rules and Zeek scripts into the wheel."""

import os
import runpy
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

ROOT = Path(__file__).parent
BUNDLED = ["rules", "zeek_scripts"]
OPTIMISE = [] if os.name == "nt" else ["-O2", "-g0", "-fwrapv", "-fno-strict-aliasing", "-w"]
DIRECTIVES = {
    "language_level": 3,
    "cdivision": True,
    "infer_types": True,
    # Code that runs without the GIL cannot raise, and checking for it would take the GIL on every call.
    "legacy_implicit_noexcept": True,
    "auto_pickle": False,
}

compiled_sources = runpy.run_path(str(ROOT / "forensic" / "freshness.py"))["compiled_sources"]
sources = [source.relative_to(ROOT) for source in compiled_sources(ROOT / "forensic")]
extensions = [
    Extension(".".join(source.with_suffix("").parts), [str(source)], extra_compile_args=OPTIMISE) for source in sources
]

setup(
    packages=[*find_packages(include=["forensic*"]), *(f"forensic.{folder}" for folder in BUNDLED)],
    package_dir={"forensic": "forensic"} | {f"forensic.{folder}": folder for folder in BUNDLED},
    package_data={"": ["py.typed", "*.json", "page/*", "**/*.yml", "**/*.zeek", "zkg.meta"]},
    include_package_data=False,
    ext_modules=cythonize(extensions, build_dir="build/c", compiler_directives=DIRECTIVES, quiet=True),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
