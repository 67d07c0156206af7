"""The mine stage, with the options of `minerai ingest`:

ray job submit --working-dir jobs -- python ray_mine.py --store STORE
"""

import sys

from minerai.cli import main

sys.argv[1:1] = ["ingest", "--engine", "cluster", "--stage", "mine"]
main()
