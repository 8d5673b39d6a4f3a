"""`peeksum cache`."""

from typing import Annotated

import typer

from peeksum.cli.terminal import say, show


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete all of it, converted models too.")] = False,
) -> None:
    """Show or clear what is kept between runs."""
    from rich.filesize import decimal

    from peeksum.summarize.inventory import inventory, remove
    from peeksum.summarize.writers.cache import LIMIT, PassageCache

    passages = PassageCache()
    if clear:
        freed = 0
        for item in inventory():
            if remove(item):
                freed += item.size
            else:
                say(f"warning: {item.path}: being converted now, so it stays. Clear the cache again afterwards.")
        show(f"Cleared {decimal(freed)} from {passages.path.parent}")
        return
    count, items = passages.count(), inventory()
    for warning in passages.take_warnings():
        say(f"warning: {warning}")
    size = sum(item.size for item in items if item.kind == "passages")
    models = [item for item in items if item.kind == "model"]
    show(f"Folder: {passages.path.parent}")
    show(f"Generated passages: {count:,} ({decimal(size)} of at most {decimal(LIMIT.size)})")
    show(f"Sketches of combined files: {decimal(sum(item.size for item in items if item.kind == 'sketches'))}")
    show(f"Converted models: {len(models)} ({decimal(sum(item.size for item in models))})")
    for item in models:
        show(f"  {item.path.name} ({decimal(item.size)})")
    show(f"Remembered refusals by the hub: {sum(item.kind == 'refusal' for item in items)}")
