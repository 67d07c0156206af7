"""The index stage, with the options of `minerai ingest`:

spark-submit --master URL jobs/spark_index.py --store STORE --index URL
"""

import sys

from minerai.cli import main

sys.argv[1:1] = ["ingest", "--engine", "cluster", "--stage", "index"]
main()
