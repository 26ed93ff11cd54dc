"""`python -m hlotool`, for an environment whose scripts are not on the path."""

import os
import sys

from hlotool._program import find_binary

os.execv(find_binary(), ["hlotool", *sys.argv[1:]])
