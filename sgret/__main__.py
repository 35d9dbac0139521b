"""Run the command line as `python -m sgret`."""

from sgret.cli import main

if __name__ == "__main__":
    main()
