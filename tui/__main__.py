"""The entry point. It imports nothing until Ctrl+C can be caught."""


def main() -> None:
    try:
        from tui.cli.main import main as run

        run()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
