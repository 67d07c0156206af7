"""The read stage, with the options of `minerai ingest`:

spark-submit --master URL jobs/spark_read.py --store STORE --source medline PATH...
"""

import sys

from minerai.cli import main

sys.argv[1:1] = ["ingest", "--engine", "cluster", "--stage", "read"]
main()
