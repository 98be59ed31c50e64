# shellcheck shell=bash
# The other two engines of tests/visits. WebKit needs a display, and a small browser that gjs runs.
debian firefox-esr gir1.2-webkit2-4.1 gjs webkit2gtk-driver xvfb
