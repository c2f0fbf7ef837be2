"""The pages' words. Each file in words/ has lines of `key = ["English", "中文"]`."""

import tomllib
from functools import cache
from importlib.resources import files

LANGUAGES = ("en", "zh")


class Words:
    """Called with a key, and the values for its {fields}. Holds words/base.toml and the files named."""

    def __init__(self, language: str, *names: str) -> None:
        self.language, column = language, LANGUAGES.index(language)
        self._texts = {key: pair[column] for name in ("base", *names) for key, pair in _read(name).items()}

    def __call__(self, key: str, **fields: object) -> str:
        return self._texts[key].format(**fields)

    def get(self, key: str, default: str) -> str:
        return self._texts.get(key, default)


@cache
def _read(name: str) -> dict[str, list[str]]:
    return tomllib.loads((files(__package__) / "words" / f"{name}.toml").read_text(encoding="utf-8"))
