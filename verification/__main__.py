"""`python -m verification` is the `gapcheck` command."""

from verification._cli import main

if __name__ == "__main__":
    raise SystemExit(main())
