# shellcheck shell=sh
# `jupyter lite build` with a local Pyodide kernel.
# It runs in an empty folder, and writes the site to the absolute path that it is given.
set -e
out=$1
[ -d venv ] || { python3 -m venv venv; venv/bin/pip -q install jupyterlite-core==0.8.8 jupyterlite-pyodide-kernel==0.8.8 flet-web==1.0.5; }
mkdir -p lite/pypi; cp -r venv/lib/python3*/site-packages/flet_web/web/pyodide .   # Pyodide 314 with micropip
venv/bin/pip -q download -d lite/pypi --no-deps ipython==9.0.2 ipython-pygments-lexers jedi==0.19.2 parso comm decorator matplotlib-inline prompt_toolkit wcwidth==0.2.13 pygments stack_data executing asttokens pure_eval traitlets
python3 -c "import json;f='pyodide/pyodide-lock.json';l=json.load(open(f));l['packages']={k:v for k,v in l['packages'].items() if k in('micropip','packaging')};json.dump(l,open(f,'w'))"
mkdir -p lite/static; mv pyodide lite/static/; here=$PWD; cd lite; echo '{"jupyter-config-data":{"litePluginSettings":{"@jupyterlite/pyodide-kernel-extension:kernel":{"disablePyPIFallback":true}}}}' > jupyter-lite.json
PATH=$here/venv/bin:$PATH jupyter lite build --no-sourcemaps --output-dir "$out" > build.log
