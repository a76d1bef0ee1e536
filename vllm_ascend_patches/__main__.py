import sys

from vllm_ascend_patches.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
