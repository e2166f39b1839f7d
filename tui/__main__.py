"""The entry point. It imports the commands only once Ctrl+C can be caught."""

from tui import interpreter


def main() -> None:
    try:
        interpreter.tune()
        from tui.cli.main import main as run

        run()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    finally:
        interpreter.prepare_to_exit()


if __name__ == "__main__":
    main()
