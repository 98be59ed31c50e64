# shellcheck shell=bash
# Linters and type checkers for the scripts, and the driver for Chromium.
mkdir -p js
cp "$CI_DIR/js/package.json" js/
npm install --silent --prefix js
[ -d python ] || python3 -m venv python
python/bin/pip install -q ruff==0.14.* mypy==1.18.*
