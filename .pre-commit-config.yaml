# The hooks run the locked tools that `make install` puts into .venv.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        language: system
        entry: .venv/bin/ruff check --fix
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        language: system
        entry: .venv/bin/ruff format
        types_or: [python, pyi]
      - id: mypy
        name: mypy
        language: system
        entry: .venv/bin/mypy
        files: ^tools/
        pass_filenames: false
      - id: import-linter
        name: import layers
        language: system
        entry: .venv/bin/lint-imports
        files: ^tools/
        pass_filenames: false
