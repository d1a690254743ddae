"""Compile the modules that import Cython, and carry the rules and Zeek scripts into the wheel."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).parent
BUNDLED = ["rules", "zeek_scripts"]
OPTIMISE = ["-O3", "-fno-plt", "-g0", "-fwrapv", "-fno-strict-aliasing", "-w"]
DIRECTIVES = {
    "language_level": 3,
    "cdivision": True,
    "infer_types": True,
    # Code that runs without the GIL cannot raise, and checking for it would take the GIL on every call.
    "legacy_implicit_noexcept": True,
    "auto_pickle": False,
}

# Workers that are not forked would run this file again.
WORKERS = os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0

freshness = runpy.run_path(str(ROOT / "forensic" / "freshness.py"))
sources = [source.relative_to(ROOT) for source in freshness["compiled_sources"](ROOT / "forensic")]
extensions = [
    Extension(".".join(source.with_suffix("").parts), [str(source)], extra_compile_args=OPTIMISE) for source in sources
]


class Build(build_ext):
    def run(self) -> None:
        super().run()
        if self.inplace:
            freshness["record_build"](ROOT / "forensic")
        if self.editable_mode or not self.inplace:
            # So that the first scan is as quick as any, even with a home that cannot be written.
            script = "from forensic.misuse.loading import parse_bundled; parse_bundled()"
            subprocess.run(
                [sys.executable, "-B", "-c", script], cwd=ROOT if self.inplace else self.build_lib, check=True
            )


setup(
    packages=[*find_packages(include=["forensic*"]), *(f"forensic.{folder}" for folder in BUNDLED)],
    package_dir={"forensic": "forensic"} | {f"forensic.{folder}": folder for folder in BUNDLED},
    package_data={"": ["py.typed", "*.json", "page/*", "**/*.yml", "**/*.zeek", "zkg.meta"]},
    include_package_data=False,
    ext_modules=cythonize(
        extensions, build_dir="build/c", compiler_directives=DIRECTIVES, quiet=True, nthreads=WORKERS
    ),
    cmdclass={"build_ext": Build},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
