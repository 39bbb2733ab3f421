#!/usr/bin/env python
"""The `rimay` command, for a checkout."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(1, str(Path(__file__).resolve().parent / "platform"))
    from rimay.cli import main

    main()
