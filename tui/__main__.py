"""The entry point. It imports the commands only once Ctrl+C can be caught."""

from tui import interpreter


def main() -> None:
    try:
        interpreter.tune()
        with interpreter.exiting_quickly():
            from tui.cli.main import main as run

            run()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
