#!/usr/bin/env bash
# Needs a JDK, 17 or later, and Debian's aapt and android-framework-res.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mapfile -t sources < <(find src -name '*.java')
javac --release 17 -d "$work" "${sources[@]}"
mkdir -p "$work"/META-INF/{services,maven/com.example/app}
printf '# The one plugin.\r\nplugin.Greeter\r\n' >"$work/META-INF/services/java.lang.Runnable"
printf 'artifactId=app\ngroupId=com.example\nversion=1.5\n' >"$work/META-INF/maven/com.example/app/pom.properties"
date=2026-01-01T00:00:00Z
jar --create --file app.jar --date $date --main-class app.Main -C "$work" app -C "$work" plugin -C "$work" META-INF
jar --create --file lib.jar --date $date -C "$work" lib

for form in binary proto; do
  flags=(--manifest src/AndroidManifest.xml -I /usr/share/android-framework-res/framework-res.apk -o "$work/$form.apk")
  [ $form = binary ] || flags+=(--proto-format)
  aapt2 link "${flags[@]}"
  unzip -p "$work/$form.apk" AndroidManifest.xml >"manifest.$form"
done
