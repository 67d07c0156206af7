"""Training, with the options of `minerai train`. It takes one worker unless --workers says more:

ray job submit --working-dir jobs -- python ray_train.py RECIPE --corpora DIR --out BUNDLE --workers 4
"""

import sys

from minerai.cli import main

sys.argv[1:1] = ["train", "--workers", "1"]
main()
