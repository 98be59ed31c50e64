# shellcheck shell=bash
# Linters and type checkers for the scripts, the loader's minifier, the driver for Chromium, and a JSON Schema validator.
mkdir -p js
cp "$CI_DIR/js/package.json" js/
npm install --silent --prefix js
[ -d python ] || python3 -m venv python
python/bin/pip install -q 'ruff==0.14.*' 'mypy==1.18.*' 'jsonschema==4.*' 'types-jsonschema==4.*'
