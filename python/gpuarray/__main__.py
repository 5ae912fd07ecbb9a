"""`python -m gpuarray` is the `gpuarray` command."""

from .cli import main

raise SystemExit(main())
