#!/usr/bin/env python
from teamlore.cli import main

if __name__ == "__main__":
    main()
