import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:  # An editor waits for it, so it loads nothing that it can spare.
        gc.disable()
        from teamlore_client.hooks import running

        running.main("".join(sys.argv[2:3]))
    else:
        from teamlore_client.commands import parsing

        sys.exit(parsing.main(sys.argv[1:]))


if __name__ == "__main__":
    main()
